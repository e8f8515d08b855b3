#include "report/overview.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/spread.hpp"
#include "linalg/products.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi::report {
namespace {

constexpr Index kMostShownGroups = 60;
constexpr Index kShownMembers = 6;
constexpr Index kSpareCoordinates = 4;
constexpr Index kAffinitySide = 400;
/// This share of the cells with any weight is drawn paler than the darkest.
constexpr double kUnsaturatedShare = 0.95;
constexpr double kSampledPoints = 5000;
constexpr double kLeastSampledPerGroup = 20;

/// The points sorted by label, with the rejected ones last.
struct SortedPoints {
  std::vector<Index> order;
  std::vector<Index> place;  ///< The inverse of `order`.
  std::vector<Index> sizes;
  std::vector<Index> starts;

  explicit SortedPoints(const Labels& labels) : order(labels.size()), place(labels.size()) {
    const int k = count_groups(labels);
    sizes.resize(k + 1);
    starts.resize(k + 1);
    for (const int label : labels) ++sizes[label == kRejected ? k : label];
    std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), Index{0});
    std::vector<Index> next = starts;
    for (Index i = 0; i < std::ssize(labels); ++i) {
      place[i] = next[labels[i] == kRejected ? k : labels[i]]++;
      order[place[i]] = i;
    }
  }

  [[nodiscard]] std::span<const Index> members(Index group) const {
    return std::span(order).subspan(starts[group], sizes[group]);
  }
};

/// One pass over the edges.
struct EdgeSums {
  Matrix cells;
  Vector degrees;
  Vector leaks;

  EdgeSums(const Grouping& grouping, const SortedPoints& sorted) {
    const Index n = std::ssize(grouping.labels);
    const Index side = std::min(n, kAffinitySide);
    degrees = leaks = Vector::Zero(n);
    if (grouping.affinity.rows() != n) return;
    cells = Matrix::Zero(side, side);
    std::vector<int> cell(n);
    Vector widths = Vector::Zero(side);
    for (Index i = 0; i < n; ++i) ++widths[cell[i] = static_cast<int>(sorted.place[i] * side / n)];
    parallel_for(side, [&](Index row) {
      for (Index at = (row * n + side - 1) / side; at < n && at * side / n == row; ++at) {
        const Index i = sorted.order[at];
        for (Graph::InnerIterator edge(grouping.affinity, i); edge; ++edge) {
          cells(row, cell[edge.index()]) += edge.value();
          degrees[i] += edge.value();
          if (grouping.labels[edge.index()] != grouping.labels[i]) leaks[i] += edge.value();
        }
      }
    });
    cells = widths.cwiseInverse().asDiagonal() * cells * widths.cwiseInverse().asDiagonal();
  }
};

double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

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

GroupOverview describe_group(const Grouping& grouping, const EdgeSums& sums,
                             std::span<const Index> members) {
  const bool scored = grouping.outlier_scores.size() == sums.degrees.size();
  std::vector<std::pair<double, Index>> doubts;
  double leak = 0;
  double degree = 0;
  for (const Index i : members) {
    const double doubt =
        scored ? grouping.outlier_scores[i] : share_of(sums.leaks[i], sums.degrees[i]);
    doubts.emplace_back(std::isnan(doubt) ? HUGE_VAL : doubt, i);
    leak += sums.leaks[i];
    degree += sums.degrees[i];
  }
  GroupOverview group{grouping.labels[members[0]], std::ssize(members), share_of(leak, degree)};
  const Index typical = std::min(kShownMembers, (group.size + 1) / 2);
  const Index doubtful = std::min(kShownMembers, group.size / 2);
  std::partial_sort(doubts.begin(), doubts.begin() + typical, doubts.end());
  std::partial_sort(doubts.begin() + typical, doubts.begin() + typical + doubtful, doubts.end(),
                    std::greater());
  for (Index j = 0; j < typical + doubtful; ++j) {
    (j < typical ? group.typical : group.doubtful).push_back(doubts[j].second);
  }
  return group;
}

/// Groups lie along nearly orthogonal directions, which a projection on two axes would pile up.
/// So each group's direction is sent to its own spoke of a wheel.
Matrix project_on_spokes(const Grouping& grouping, const std::vector<Index>& sample,
                         const std::vector<GroupOverview>& groups) {
  if (grouping.embedding.rows() != std::ssize(grouping.labels) || grouping.embedding.size() == 0) {
    return {};
  }
  const Index spokes = std::ssize(groups) - (groups.back().label == kRejected ? 1 : 0);
  // Refined groups may differ in later eigenvectors than the first k.
  const Index dims = std::min<Index>(grouping.k + kSpareCoordinates, grouping.embedding.cols());
  Matrix directions = Points(grouping.embedding.leftCols(dims)).copy<double>(sample);
  for (auto row : directions.rowwise()) row.normalize();
  Matrix projection = Matrix::Zero(dims, 2);
  for (Index g = 0; g < spokes; ++g) {
    Vector centre = Vector::Zero(dims);
    for (Index i = 0; i < directions.rows(); ++i) {
      if (grouping.labels[sample[i]] == groups[g].label) centre += directions.row(i);
    }
    // Two opposite spokes would flatten everything to a line.
    const double angle = 2 * std::numbers::pi * (g - 0.5) / std::max<Index>(3, spokes);
    projection.col(0) += std::sin(angle) * centre.normalized();
    projection.col(1) -= std::cos(angle) * centre.normalized();
  }
  return times(directions, projection);
}

}  // namespace

std::vector<Index> largest_positions(const std::vector<Index>& sizes, Index most) {
  std::vector<Index> positions(sizes.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::stable_sort(positions, std::greater(), [&](Index i) { return sizes[i]; });
  positions.resize(std::min(most, std::ssize(positions)));
  std::ranges::sort(positions);
  return positions;
}

Overview make_overview(const Grouping& grouping) {
  const SortedPoints sorted(grouping.labels);
  const EdgeSums sums(grouping, sorted);
  Overview overview{.leak = share_of(sums.leaks.sum(), sums.degrees.sum()),
                    .affinity = shade_cells(sums.cells)};
  std::vector<Index> shown =
      largest_positions({sorted.sizes.begin(), sorted.sizes.end() - 1}, kMostShownGroups);
  shown.push_back(std::ssize(sorted.sizes) - 1);

  std::vector<std::pair<double, Index>> drawn;
  for (const Index group : shown) {
    const std::span<const Index> members = sorted.members(group);
    if (members.empty()) continue;
    overview.groups.push_back(describe_group(grouping, sums, members));
    const double wanted =
        std::max(kLeastSampledPerGroup, kSampledPoints * members.size() / sorted.order.size());
    // Steps of the golden ratio spread every beginning of the order over the whole group.
    for (double turn = 0;
         const Index i : spread_indices(std::ssize(members) - 1, std::lround(wanted))) {
      drawn.emplace_back(std::fmod(std::numbers::phi * turn++, 1.0), members[i]);
    }
  }
  std::ranges::sort(drawn);
  for (const auto& [turn, point] : drawn) overview.sample.push_back(point);
  overview.positions = project_on_spokes(grouping, overview.sample, overview.groups);
  return overview;
}

}  // namespace lnrsi::report
