#include "lnrsi/parameters.hpp"

#include <array>

#include "base/choices.hpp"
#include "lnrsi/cluster.hpp"

namespace lnrsi {
namespace {

// In the order of their enumerations.
constexpr std::array kLowRankNames{"nuclear", "frobenius"};
constexpr std::array kSolverNames{"admm", "ladmap"};
constexpr std::array kLossNames{"exact", "squared", "l21"};
constexpr std::array kFeatureNames{"raw", "strokes"};

template <typename Choice, typename Names>
std::optional<Choice> choice_or_auto(std::string_view option, std::string_view given,
                                     const Names& names) {
  if (given == "auto") return std::nullopt;
  return parse_choice<Choice>(option, given, names, "auto");
}

}  // namespace

std::string_view name(LowRank value) { return kLowRankNames.at(static_cast<std::size_t>(value)); }
std::string_view name(Solver value) { return kSolverNames.at(static_cast<std::size_t>(value)); }
std::string_view name(Loss value) { return kLossNames.at(static_cast<std::size_t>(value)); }

std::string_view name(Features value) { return kFeatureNames.at(static_cast<std::size_t>(value)); }

Features parse_features(std::string_view text) {
  return parse_choice<Features>("features", text, kFeatureNames);
}

std::optional<LowRank> parse_low_rank(std::string_view text) {
  return choice_or_auto<LowRank>("low-rank", text, kLowRankNames);
}

std::optional<Solver> parse_solver(std::string_view text) {
  return choice_or_auto<Solver>("solver", text, kSolverNames);
}

std::optional<Loss> parse_loss(std::string_view text) {
  return choice_or_auto<Loss>("loss", text, kLossNames);
}

}  // namespace lnrsi
