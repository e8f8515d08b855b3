#pragma once

#include <limits>
#include <string>
#include <vector>

#include "features/spaces.hpp"
#include "lnrsi/cluster.hpp"

// The table of candidates: which spaces, graphs and cuts are tried on which kind of data.
namespace lnrsi {

/// In up to this many dimensions, groups are shapes that anyone would see, however unequal.
inline constexpr Index kShapeDimensions = 3;

/// Different cuts in one space, whose agreement is the evidence for each.
struct Comparison {
  std::vector<Candidate> candidates;
  /// The others are witnesses, which give their opinion but cannot be chosen.
  std::vector<bool> eligible;
  int party = 0;  ///< See Hearing, as for the caution.
  double caution = 1;
  /// It is left out for groups of more points than this, if anything else is left.
  Index largest_group = std::numeric_limits<Index>::max();
};

/// What decides which rows of the table apply.
struct DataKind {
  Index columns = 0;
  bool narrow = false;  ///< Few columns, each perhaps in a unit of its own.
  bool wide = false;
  bool sparse = false;
  bool one_unit = false;      ///< No column's spread dwarfs the others'.
  bool even_spreads = false;  ///< Nor is any twice as wide as most.
  bool unit_length = false;
  bool nonnegative = false;
  bool pictures = false;
  /// A point's nearest by angle is as often opposite it as beside it, as on a subspace.
  bool signless = false;
  bool flat = false;  ///< The points lie on subspaces, but on one side of the origin.
  bool strokes = false;
  bool piled = false;  ///< The columns have few values, and some rows are very common.
};

/// `repeats` says that most rows are copies, and unevenly so.
[[nodiscard]] DataKind kind_of(SpaceSample& sample, bool repeats, const ClusterOptions& options);

/// The comparisons in rounds, the cheapest first. A whitening is the most that is wanted.
using Rounds = std::vector<std::vector<Comparison>>;

/// The rows of the table that suit the data, narrowed by the options.
[[nodiscard]] Rounds comparisons_for(const DataKind& kind, const ClusterOptions& options);

/// The comparison that judges a graph which is given, or which another method has learned. Only
/// `cut` is eligible, if there is one.
[[nodiscard]] Comparison comparison_of_cuts(const std::optional<std::string>& cut);

/// Replaces a cut that is too slow for k groups, unless it is the `cut` that was asked for.
void fit_to_groups(Comparison& comparison, int k, const std::optional<std::string>& cut);

/// The comparison that serves any space once there are many points.
[[nodiscard]] Comparison local_comparison(const Candidate& space, const ClusterOptions& options);

}  // namespace lnrsi
