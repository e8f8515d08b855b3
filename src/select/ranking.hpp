#pragma once

#include <span>
#include <vector>

// One principle ranks the candidates: trust a cut as far as different cuts agree with it.
namespace lnrsi {

inline constexpr int kWitness = -1;

struct Testimony {
  int candidate = kWitness;  ///< A witness gives its opinion, but cannot be chosen.
  double agreement = 0;      ///< With the other cuts of its hearing, from 0 to 1.
};

/// The outcome of comparing some cuts in one space.
struct Hearing {
  /// Hearings of one party look for the same kind of group, such as clouds or curves.
  int party = 0;
  /// How many times a disagreement counts. Cuts that have much in common agree more easily.
  double caution = 1;
  std::vector<Testimony> testimonies;

  /// The mean disagreement, times the caution.
  [[nodiscard]] double doubt() const;
};

/// The weight of each of `count` candidates. The party with the least doubt takes nearly all of it,
/// however many hearings the others have, since a blend of two kinds of group is neither. Within a
/// party, every cut that is not far behind gets a share.
[[nodiscard]] std::vector<double> rank_candidates(std::span<const Hearing> hearings, int count);

/// Scales weights to sum to 1, after dropping those too small to change a result.
void settle_weights(std::vector<double>& weights);

}  // namespace lnrsi
