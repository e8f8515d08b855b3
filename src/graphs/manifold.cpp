#include "graphs/manifold.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/job.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "cuts/spectral/spectral.hpp"
#include "graphs/affinity.hpp"
#include "graphs/row_space.hpp"
#include "graphs/strongest.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/scaling.hpp"
#include "linalg/sparse.hpp"
#include "search/neighbours.hpp"

namespace lnrsi {
namespace {

constexpr Index kLocalNeighbours = 10;
/// The points on which the two metrics are compared.
constexpr Index kMetricSample = 256;
/// Angles discard each point's length and sign, so they need a clear gap, and this many times
/// wider.
constexpr double kLeastAngularGap = 0.05;
constexpr double kAngularAdvantage = 2;
constexpr int kMostGapsTried = 20;
constexpr double kGapTolerance = 1e-2;
/// LLE's ridge, as a share of the trace of the neighbours' Gram matrix.
constexpr double kLleRidge = 1e-3;
constexpr Index kLleRows = 256;
/// The neighbour lists, the representation, the affinity and the cut's copy of it.
constexpr double kBytesPerLocalEdge = 56;

struct Searched {
  MatrixF points;
  Metric metric = Metric::euclidean;
  Neighbours nearest;
};

Searched find_neighbourhoods(const Points& points, Metric metric, Index count, std::uint64_t seed) {
  Searched found{metric == Metric::angular ? unit_rows<float>(points)
                                           : centred_points(points, true).cast<float>(),
                 metric};
  found.nearest = NeighbourIndex(found.points, metric, seed).of_rows(0, points.rows(), count);
  return found;
}

/// Fewer in small groups, and never more than a group of average size has to offer.
Index default_neighbours(Index n, const MethodInput& input) {
  const Index group = n / std::max(2, input.k.value_or(2));
  const Index wanted =
      input.k ? std::clamp(group / 4, kLocalNeighbours / 2, kLocalNeighbours) : kLocalNeighbours;
  return std::clamp<Index>(group - 1, 1, wanted);
}

/// Zero rows have no direction, so they get no edges.
Graph neighbour_graph(const Searched& found, MatrixF weights) {
  if (found.metric == Metric::angular) {
    const VectorF lengths = found.points.rowwise().squaredNorm();
    for (Index i = 0; i < weights.size(); ++i) {
      if (lengths[i / weights.cols()] * lengths[found.nearest.indices.data()[i]] > 0) continue;
      weights.data()[i] = 0;
    }
  }
  return graph_from_rows(found.nearest.indices, weights);
}

Graph unweighted_graph(const Searched& found) {
  return neighbour_graph(found, MatrixF::Ones(found.points.rows(), found.nearest.indices.cols()));
}

LearnedGraph local_result(const Searched& found, Graph&& weights) {
  LearnedGraph graphs = with_plain_affinity(std::move(weights));
  graphs.metric = found.metric;
  return graphs;
}

/// The gap after the k-th eigenvalue of the Laplacian, or the widest early one if k is not given.
double group_gap(const Graph& affinity, const MethodInput& input) {
  const int last = input.k.value_or(std::min<int>(kMostGapsTried, affinity.rows() / 2));
  const Vector values =
      laplacian_spectrum(affinity, last + 1, {.tolerance = kGapTolerance, .seed = input.seed})
          .values;
  double gap = 0;
  for (Index i = input.k.value_or(2); i < values.size(); ++i) {
    gap = std::max(gap, values[i] - values[i - 1]);
  }
  return gap;
}

/// Euclidean, unless on a sample angles separate the groups far better, as for lines that cross.
Metric choose_metric(const MethodInput& input) {
  if (input.parameters.unit_length) {
    return *input.parameters.unit_length ? Metric::angular : Metric::euclidean;
  }
  if (input.parameters.affine.value_or(false)) return Metric::euclidean;
  const Matrix sample =
      input.points.copy<double>(Random(input.seed).sample(input.points.rows(), kMetricSample));
  const auto gap = [&](Metric metric) {
    const Index count = default_neighbours(sample.rows(), input);
    const Graph graph = unweighted_graph(find_neighbourhoods(sample, metric, count, input.seed));
    return group_gap(symmetrised(graph), input);
  };
  const double by_angle = gap(Metric::angular);
  return by_angle > kLeastAngularGap && by_angle > kAngularAdvantage * gap(Metric::euclidean)
             ? Metric::angular
             : Metric::euclidean;
}

Searched neighbourhoods_for(const char* method, const MethodInput& input, Summary& summary) {
  const Parameters& given = input.parameters;
  const Stage stage("neighbours", summary);
  const Index n = input.points.rows();
  const Index count = given.neighbours.value_or(default_neighbours(n, input));
  require_memory(n * (kBytesPerLocalEdge * count + 12.0 * input.points.cols()),
                 text(method, " with ", count, " neighbours for each of ", n, " points"));
  const Metric metric = choose_metric(input);
  summary.set("neighbours", std::int64_t{count});
  summary.set("unit_length", metric == Metric::angular);
  return find_neighbourhoods(input.points, metric, count, input.seed);
}

/// Solves for the weights of one point. `offsets` and `gram` are workspace.
void barycentre_weights(const Searched& found, Index point, Matrix& offsets, Matrix& gram,
                        MatrixF::RowXpr weights) {
  const auto centre = found.points.row(point);
  for (Index a = 0; a < weights.size(); ++a) {
    const auto other = found.points.row(found.nearest.indices(point, a));
    weights[a] = found.metric == Metric::angular && other.dot(centre) < 0 ? -1 : 1;
    offsets.row(a) = (weights[a] * other - centre).cast<double>();
  }
  multiply(offsets, Op::plain, offsets, Op::transposed, gram);
  gram.diagonal().array() += gram.trace() > 0 ? kLleRidge * gram.trace() : 1;
  Matrix shares = Matrix::Ones(1, weights.size());
  // The ridge makes the matrix positive definite; were it not, even shares would be a fair answer.
  (void)solve_positive_definite(gram, shares);
  weights.array() *= (shares / shares.sum()).cast<float>().array();
}

}  // namespace

LearnedGraph learn_knn(const MethodInput& input, Summary& summary) {
  const Searched found = neighbourhoods_for("knn", input, summary);
  const Stage stage("represent", summary);
  return local_result(found, unweighted_graph(found));
}

LearnedGraph learn_eigenmaps(const MethodInput& input, Summary& summary) {
  const Searched found = neighbourhoods_for("eigenmaps", input, summary);
  const Stage stage("represent", summary);
  MatrixF weights = found.nearest.distances;
  for (auto row : weights.rowwise()) {
    const float width = row.mean();
    if (width > 0) row /= width;
  }
  weights = (-weights.array().square()).exp();
  return local_result(found, neighbour_graph(found, std::move(weights)));
}

LearnedGraph learn_lle(const MethodInput& input, Summary& summary) {
  const Searched found = neighbourhoods_for("lle", input, summary);
  const Stage stage("represent", summary);
  MatrixF weights(found.points.rows(), found.nearest.indices.cols());
  parallel_blocks(weights.rows(), kLleRows, [&](Index first, Index count) {
    Matrix offsets(weights.cols(), found.points.cols());
    Matrix gram(weights.cols(), weights.cols());
    for (Index i = first; i < first + count; ++i) {
      check_interrupt();
      barycentre_weights(found, i, offsets, gram, weights.row(i));
    }
  });
  return local_result(found, neighbour_graph(found, std::move(weights)));
}

}  // namespace lnrsi
