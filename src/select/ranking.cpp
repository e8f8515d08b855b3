#include "select/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace lnrsi {
namespace {

/// Even cuts that agree fully may share a mistake.
constexpr double kLeastDisagreement = 0.01;
/// Half the doubt gives these powers of 2 times the weight.
constexpr double kBetweenParties = 12;
constexpr double kWithinParty = 4;
constexpr double kNegligibleWeight = 0.02;

double doubt_of(const Hearing& hearing, const Testimony& testimony) {
  return hearing.caution * (1 - testimony.agreement + kLeastDisagreement);
}

}  // namespace

double Hearing::doubt() const {
  double total = 0;
  for (const Testimony& testimony : testimonies) total += doubt_of(*this, testimony);
  return total / static_cast<double>(testimonies.size());
}

std::vector<double> rank_candidates(std::span<const Hearing> hearings, int count) {
  struct Party {
    double weight = 0;
    std::vector<double> shares;
  };
  std::map<int, Party> parties;
  for (const Hearing& hearing : hearings) {
    for (const Testimony& testimony : hearing.testimonies) {
      if (testimony.candidate == kWitness) continue;
      Party& party = parties[hearing.party];
      party.weight = std::max(party.weight, std::pow(hearing.doubt(), -kBetweenParties));
      party.shares.resize(count);
      party.shares[testimony.candidate] += std::pow(doubt_of(hearing, testimony), -kWithinParty);
    }
  }
  std::vector<double> weights(count);
  for (const auto& [number, party] : parties) {
    const double total = std::reduce(party.shares.begin(), party.shares.end());
    for (int i = 0; i < count; ++i) weights[i] += party.weight * party.shares[i] / total;
  }
  settle_weights(weights);
  return weights;
}

void settle_weights(std::vector<double>& weights) {
  const double least = kNegligibleWeight * std::ranges::max(weights);
  std::ranges::replace_if(weights, [&](double weight) { return weight < least; }, 0.0);
  const double total = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight /= total;
}

}  // namespace lnrsi
