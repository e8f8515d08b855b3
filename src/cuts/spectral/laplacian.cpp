#include "cuts/spectral/laplacian.hpp"

#include <algorithm>
#include <numeric>

#include "base/job.hpp"
#include "base/lanes.hpp"
#include "base/pages.hpp"
#include "base/repeated_blocks.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

constexpr Index kLeastRowsPerTask = 1024;
constexpr Index kMostLaplacianTasks = 64;
constexpr Index kLeastEdgesPerTask = 8192;
/// An edge this much lighter than both its ends is lost in rounding, and may be a slow denormal.
constexpr double kNegligibleEdge = 1e-12;

struct LaplacianStep {
  const Laplacian& laplacian;
  const float* y;
  float* out;
  Index width;
  float scale, shift, keep;
};

/// One row, for kGroups * kLanes columns from `column`. Narrow panels take kChains edges at a
/// time, because one chain of sums would wait on its own additions.
template <int kGroups, int kChains>
[[gnu::always_inline]] inline void step_panel(const LaplacianStep& step, Index row, Index column) {
  const int* const columns = step.laplacian.columns.data();
  const float* const rates = step.laplacian.rates.data();
  const float* const y = step.y + column;
  const Index width = step.width;
  const Lanes* const own = as_lanes(y + row * width);
  Lanes sums[kChains][kGroups] = {};
  Index edge = step.laplacian.begin[row];
  const Index end = step.laplacian.end[row];
  for (; edge + kChains <= end; edge += kChains) {
#pragma GCC unroll 4
    for (int chain = 0; chain < kChains; ++chain) {
      const Lanes* const other = as_lanes(y + columns[edge + chain] * width);
#pragma GCC unroll 4
      for (int g = 0; g < kGroups; ++g) sums[chain][g] += rates[edge + chain] * (own[g] - other[g]);
    }
  }
  for (; edge < end; ++edge) {
    const Lanes* const other = as_lanes(y + columns[edge] * width);
#pragma GCC unroll 4
    for (int g = 0; g < kGroups; ++g) sums[0][g] += rates[edge] * (own[g] - other[g]);
  }
  Lanes* const out = as_lanes(step.out + row * width + column);
#pragma GCC unroll 4
  for (int g = 0; g < kGroups; ++g) {
#pragma GCC unroll 4
    for (int chain = 1; chain < kChains; ++chain) sums[0][g] += sums[chain][g];
    const Lanes fresh = step.scale * sums[0][g] + step.shift * own[g];
    out[g] = step.keep == 0 ? fresh : fresh + step.keep * out[g];
  }
}

LNRSI_VECTORISED void step_rows(const LaplacianStep step, Index first, Index count) {
  constexpr Index kPanel = 4 * kLanes;
  const Index whole = step.width / kPanel * kPanel;
  const Index groups_left = (step.width - whole) / kLanes;
  for (Index row = first; row < first + count; ++row) {
    for (Index column = 0; column < whole; column += kPanel) step_panel<4, 1>(step, row, column);
    if (groups_left == 1) step_panel<1, 4>(step, row, whole);
    if (groups_left == 2) step_panel<2, 2>(step, row, whole);
    if (groups_left == 3) step_panel<3, 1>(step, row, whole);
  }
}

}  // namespace

double Laplacian::upper_bound() const {
  VectorF sums(size());
  parallel_each(size(), rows_per_edge_task(),
                [&](Index i) { sums[i] = rates.segment(begin[i], end[i] - begin[i]).sum(); });
  return 2.0 * sums.maxCoeff();
}

Index Laplacian::rows_per_task() const {
  const Index tasks = std::clamp<Index>(size() / kLeastRowsPerTask, 1, kMostLaplacianTasks);
  return std::max<Index>(1, pieces_for(size(), tasks));
}

Index Laplacian::rows_per_edge_task() const {
  const Index tasks = std::clamp<Index>(rates.size() / kLeastEdgesPerTask, 1, kMostLaplacianTasks);
  return std::clamp<Index>(pieces_for(size(), tasks), 1, rows_per_task());
}

void Laplacian::apply(const MatrixF& y, float scale, float shift, float keep, MatrixF& out) const {
  const LaplacianStep step{*this, y.data(), out.data(), y.cols(), scale, shift, keep};
  repeated_blocks(size(), rows_per_edge_task(),
                  [&](Index first, Index count) { step_rows(step, first, count); });
}

void Laplacian::deflate(MatrixF& y) const {
  const Index width = y.cols();
  const Index rows = rows_per_task();
  // The last column sums the masses.
  std::vector<Matrix> sums(pieces_for(size(), rows));
  parallel_blocks(size(), rows, [&](Index first, Index count) {
    Matrix& sum = sums[first / rows] = Matrix::Zero(components, width + 1);
    for (Index i = first; i < first + count; ++i) {
      double* const total = &sum(component[i], 0);
      const float* const row = &y(i, 0);
      const double weight = mass[i];
#pragma omp simd
      for (Index j = 0; j < width; ++j) total[j] += weight * row[j];
      total[width] += weight;
    }
  });
  for (std::size_t task = 1; task < sums.size(); ++task) sums[0] += sums[task];
  const MatrixF means =
      (sums[0].leftCols(width).array().colwise() / sums[0].col(width).array()).cast<float>();
  parallel_each(size(), rows, [&](Index i) { y.row(i) -= means.row(component[i]); });
}

Laplacian make_laplacian(const Graph& affinity, const Components& components) {
  const std::vector<int>& order = components.order;
  const Index n = std::ssize(order);
  Laplacian laplacian{.begin = Eigen::VectorXi(n),
                      .end = Eigen::VectorXi(n),
                      .columns = on_huge_pages<Eigen::VectorXi>(affinity.nonZeros()),
                      .rates = on_huge_pages<VectorF>(affinity.nonZeros()),
                      .mass = on_huge_pages<Vector>(n),
                      .component = Labels(n),
                      .components = components.count};
  const Index rows = laplacian.rows_per_task();
  auto place = on_huge_pages<Eigen::VectorXi>(affinity.rows());
  parallel_each(n, rows, [&](Index i) { place[order[i]] = static_cast<int>(i); });
  // Both passes read the graph in its own order, which is the faster one.
  parallel_each(affinity.rows(), rows, [&](Index point) {
    if (components.labels[point] == kRejected) {
      place[point] = -1;
      return;
    }
    double degree = 0;
    for (Graph::InnerIterator edge(affinity, point); edge; ++edge) degree += edge.value();
    laplacian.mass[place[point]] = degree;
    laplacian.component[place[point]] = components.labels[point];
    laplacian.begin[place[point]] = static_cast<int>(affinity.innerVector(point).nonZeros());
  });
  std::exclusive_scan(laplacian.begin.begin(), laplacian.begin.end(), laplacian.begin.begin(), 0);
  parallel_each(affinity.rows(), rows, [&](Index point) {
    const int i = place[point];
    if (i < 0) return;
    const double inverse = 1 / laplacian.mass[i];
    int next = laplacian.begin[i];
    for (Graph::InnerIterator edge(affinity, point); edge; ++edge) {
      const int j = place[edge.index()];
      const double rate = edge.value() * inverse;
      if (j < 0 || j == i) continue;
      if (rate < kNegligibleEdge && edge.value() < kNegligibleEdge * laplacian.mass[j]) continue;
      laplacian.columns[next] = j;
      laplacian.rates[next++] = static_cast<float>(rate);
    }
    laplacian.end[i] = next;
  });
  const double total = laplacian.mass.sum();
  parallel_each(n, rows, [&](Index i) { laplacian.mass[i] /= total; });
  return laplacian;
}

}  // namespace lnrsi
