#include "report/overview.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/random.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi::report {
namespace {

constexpr Index kShownMembers = 6;
constexpr Index kAffinitySide = 400;
/// This share of the cells with any weight is drawn paler than the darkest.
constexpr double kUnsaturatedShare = 0.95;

/// The members of each group by ascending label, and then the rejected points.
std::vector<std::vector<Index>> members_and_rejected(const Labels& labels) {
  const Labels used = labels_in_use(labels);
  Labels places = labels;
  std::ranges::replace(places, kNoData, kRejected);
  auto members = group_members(places_among(std::move(places), used), std::ssize(used));
  members.emplace_back();
  for (Index i = 0; i < std::ssize(labels); ++i) {
    if (labels[i] == kRejected) members.back().push_back(i);
  }
  return members;
}

/// The positions of the `most` largest groups among those, ascending.
std::vector<Index> largest_groups(const std::vector<std::vector<Index>>& members, Index most) {
  std::vector<Index> sizes(members.size() - 1);
  for (std::size_t group = 0; group < sizes.size(); ++group) {
    sizes[group] = std::ssize(members[group]);
  }
  return largest_positions(sizes, most);
}

GroupOverview describe_group(int label, std::vector<Index> members, const Grouping& grouping) {
  const auto doubt = [&](Index i) {
    const float score = grouping.outlier_scores.size() > 0 ? grouping.outlier_scores[i] : 0;
    return std::tuple(grouping.confidence.size() > 0 ? -grouping.confidence[i] : 0,
                      std::isnan(score) ? HUGE_VALF : score, i);
  };
  GroupOverview group{label, std::ssize(members), NAN};
  if (grouping.confidence.size() > 0) {
    group.confidence = grouping.confidence(members).cast<double>().mean();
  }
  const auto typical = members.begin() + std::min(kShownMembers, (group.size + 1) / 2);
  const auto doubtful = typical + std::min(kShownMembers, group.size / 2);
  std::ranges::partial_sort(members, typical, std::less(), doubt);
  std::ranges::partial_sort(typical, doubtful, members.end(), std::greater(), doubt);
  group.typical.assign(members.begin(), typical);
  group.doubtful.assign(typical, doubtful);
  return group;
}

Frame shade_cells(const Matrix& cells) {
  std::vector<double> weights;
  std::copy_if(cells.data(), cells.data() + cells.size(), std::back_inserter(weights),
               [](double weight) { return weight > 0; });
  if (weights.empty()) weights.push_back(1);
  const double darkest = quantile_in_place(weights, kUnsaturatedShare);
  Frame picture{{cells.rows(), cells.cols()}};
  for (const double weight : std::span(cells.data(), cells.size())) {
    const double ink = std::sqrt(std::min(1.0, weight / darkest));
    picture.pixels.push_back(static_cast<std::uint8_t>(255 * (1 - ink)));
  }
  return picture;
}

}  // namespace

std::vector<GroupOverview> describe_groups(const Labels& labels, const Grouping& grouping,
                                           Index most) {
  auto members = members_and_rejected(labels);
  std::vector<Index> shown = largest_groups(members, most);
  std::ranges::stable_sort(shown, std::greater(), [&](Index g) { return members[g].size(); });
  if (!members.back().empty()) shown.push_back(std::ssize(members) - 1);
  std::vector<GroupOverview> groups(shown.size());
  parallel_for(std::ssize(shown), [&](Index g) {
    const int label = labels[members[shown[g]][0]];
    groups[g] = describe_group(label, std::move(members[shown[g]]), grouping);
  });
  return groups;
}

Leaves leaves_of(std::span<const Labels> levels, Index most) {
  const auto members = members_and_rejected(levels.back());
  const std::vector<Index> kept = largest_groups(members, most);
  Leaves leaves{.labels = std::vector<Labels>(levels.size()), .of_point = levels.back()};
  for (int& leaf : leaves.of_point) leaf = leaf < 0 ? leaf : static_cast<int>(kept.size());
  for (const Index group : kept) {
    for (const Index i : members[group]) leaves.of_point[i] = static_cast<int>(leaves.sizes.size());
    leaves.sizes.push_back(std::ssize(members[group]));
    for (std::size_t level = 0; level < levels.size(); ++level) {
      leaves.labels[level].push_back(levels[level][members[group][0]]);
    }
  }
  return leaves;
}

Frame affinity_picture(const Grouping& grouping) {
  const Index n = std::ssize(grouping.labels);
  const Index side = std::min(n, kAffinitySide);
  Labels cell(n);
  for (Index place = 0; const auto& group : members_and_rejected(grouping.labels)) {
    for (const Index i : group) cell[i] = static_cast<int>(place++ * side / n);
  }
  const auto members = group_members(cell, side);
  Matrix cells = Matrix::Zero(side, side);
  Vector scales(side);
  parallel_for(side, [&](Index row) {
    scales[row] = 1 / static_cast<double>(members[row].size());
    for (const Index i : members[row]) {
      for (Graph::InnerIterator edge(grouping.affinity, i); edge; ++edge) {
        cells(row, cell[edge.index()]) += edge.value();
      }
    }
  });
  return shade_cells(scales.asDiagonal() * cells * scales.asDiagonal());
}

std::vector<Index> sample_of_groups(const Labels& labels, Index most) {
  std::vector<Index> claims(labels.size());
  for (const auto& group : members_and_rejected(labels)) {
    for (const Index i : group) {
      claims[i] = -std::lround((scrambled(i) >> 32U) * std::sqrt(group.size()));
    }
  }
  return largest_positions(claims, most);
}

std::vector<Index> largest_positions(const std::vector<Index>& sizes, Index most) {
  std::vector<Index> positions(sizes.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::stable_sort(positions, std::greater(), [&](Index i) { return sizes[i]; });
  positions.resize(std::min(most, std::ssize(positions)));
  std::ranges::sort(positions);
  return positions;
}

}  // namespace lnrsi::report
