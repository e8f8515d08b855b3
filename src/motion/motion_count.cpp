#include "motion/motion_count.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "base/groups.hpp"
#include "base/text.hpp"

namespace lnrsi {
namespace {

// A logistic regression on five logarithms. docs/motion.md says what it was fitted to.
constexpr double kSeparationBias = -10.1;
constexpr double kStrayWeight = 1.25;
constexpr double kReverseStrayWeight = 0.5;
constexpr double kMergeLossWeight = 1.8;
constexpr double kPairSizeWeight = 4.3;
constexpr double kEigengapWeight = 1.45;

/// Tracking errors are shared between neighbours, so a larger pair is no surer than this one.
constexpr double kSurestPairSize = 70;
constexpr double kNegligibleMergeLoss = 0.3;
/// Fewer tracks fit any motion, so they cannot show that they have their own.
constexpr std::size_t kFewestTracksOfAMotion = 5;
/// The search goes on until this many numbers in a row have failed.
constexpr int kCountsPastTheLast = 2;

double pair_separation(const RigidGroups& rigid, const Members& small, const Members& large) {
  const auto n_small = static_cast<double>(small.size());
  const auto n_large = static_cast<double>(large.size());
  const double size = 1 / (1 / n_small + 1 / n_large);
  // How badly each group follows the other's motion, and what one motion for both would lose.
  const double stray = rigid.misfit_under(large, small) / n_small;
  const double reverse_stray = (rigid.misfit_under(small, large) - rigid.misfit(large)) / n_large;
  const double loss = std::max(rigid.merge_loss(small, large), 0.0) / size;
  return kStrayWeight * stray + kReverseStrayWeight * reverse_stray +
         kMergeLossWeight * std::log(loss + kNegligibleMergeLoss) +
         kPairSizeWeight * std::log(std::min(size, kSurestPairSize));
}

/// A number is as sure as its own groups are separate and those of every higher number are not.
/// Entry i of `separations` is for i + 2 groups.
std::vector<GroupCount> rank_counts(const std::vector<double>& separations) {
  std::vector<GroupCount> counts;
  double unrivalled = std::numeric_limits<double>::infinity();
  for (auto k = static_cast<int>(separations.size()) + 1; k >= 2; --k) {
    counts.push_back({k, std::min(separations[k - 2], unrivalled)});
    unrivalled = std::min(unrivalled, -separations[k - 2]);
  }
  counts.push_back({1, separations.empty() ? 0 : unrivalled});
  std::ranges::sort(counts, {},
                    [](const GroupCount& count) { return std::pair(-count.score, count.k); });
  return counts;
}

}  // namespace

double separation(const MotionSearch& search, const RigidGroups& rigid, const Labels& labels) {
  std::vector<Members> groups = group_members(labels);
  std::ranges::stable_sort(groups, {}, &Members::size);
  double weakest = std::numeric_limits<double>::infinity();
  for (std::size_t large = 1; large < groups.size(); ++large) {
    for (std::size_t small = 0; small < large; ++small) {
      weakest = std::min(weakest, pair_separation(rigid, groups[small], groups[large]));
    }
  }
  const double odds =
      kSeparationBias + weakest + kEigengapWeight * search.eigengap(std::ssize(groups));
  return groups[0].size() < kFewestTracksOfAMotion ? std::min(odds, -1.0) : odds;
}

MotionCandidate count_motions(const MotionSearch& search, const RigidGroups& rigid, int most,
                              Summary& summary) {
  int count = 1;
  std::vector<double> separations;
  for (int k = 2; k <= std::min(most, count + kCountsPastTheLast); ++k) {
    const MotionCandidate candidate = search.first_try(k);
    if (candidate.k < k) break;
    separations.push_back(separation(search, rigid, candidate.labels));
    if (separations.back() > 0) count = k;
  }
  summary.k_candidates = rank_counts(separations);
  if (count == most && most > 1) {
    summary.warn(WarningKind::groups, text("the estimate stops at ", most,
                                           " motions and reached that; give k to find more"));
  }
  return search.best(count);
}

}  // namespace lnrsi
