#pragma once

#include <span>
#include <vector>

#include "lnrsi/frame.hpp"
#include "lnrsi/grouping.hpp"

// A grouping of any size, reduced to what a page can show.
namespace lnrsi::report {

struct GroupOverview {
  int label = 0;
  Index size = 0;
  double confidence = 0;  ///< The mean, or NaN if the grouping has none.
  /// By confidence, and among equals by outlier score. The most extreme come first.
  std::vector<Index> typical;
  std::vector<Index> doubtful;
};

/// The label that a page gives a pixel with no data, to tell it from a rejected one.
inline constexpr int kNoData = -2;

/// The `most` largest groups of `labels`, largest first, and then the rejected points, if any.
[[nodiscard]] std::vector<GroupOverview> describe_groups(const Labels& labels,
                                                         const Grouping& grouping, Index most);

/// The largest groups of the finest level, through which a point is coloured at every level.
struct Leaves {
  std::vector<Index> sizes;
  std::vector<Labels> labels;  ///< For each level, the label of each leaf.
  Labels of_point;             ///< sizes.size() for a point of any smaller group.
};

[[nodiscard]] Leaves leaves_of(std::span<const Labels> levels, Index most);

/// The affinity with its points sorted by label, in grey.
[[nodiscard]] Frame affinity_picture(const Grouping& grouping);

/// Up to `most` points, ascending, among which small groups have more than their share.
[[nodiscard]] std::vector<Index> sample_of_groups(const Labels& labels, Index most);

/// The positions of the `most` largest sizes, ascending.
[[nodiscard]] std::vector<Index> largest_positions(const std::vector<Index>& sizes, Index most);

}  // namespace lnrsi::report
