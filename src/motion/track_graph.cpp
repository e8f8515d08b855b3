#include "motion/track_graph.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/job.hpp"
#include "base/text.hpp"
#include "graphs/affinity.hpp"
#include "linalg/partial_svd.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/cleaning.hpp"
#include "motion/nuclear_form.hpp"
#include "solvers/dense.hpp"

namespace lnrsi {
namespace {

constexpr Index kMostTrackDirections = 18;
/// A direction whose fit * singular^2 is below this has no say in the representation.
constexpr double kLeastDirectionGain = 0.1;
/// Affinities below this share of a track's strongest are dropped.
constexpr float kAffinityFloor = 0.01F;
constexpr float kCoefficientFloor = 0.05F;

LowRank low_rank_of(const Parameters& parameters) {
  return parameters.low_rank.value_or(parameters.solver == Solver::ladmap ? LowRank::nuclear
                                                                          : LowRank::frobenius);
}

/// Without a tolerance, each solver stops about where more steps no longer change the labels.
DenseSchedule schedule_of(const Parameters& parameters) {
  const Solver solver = parameters.solver.value_or(Solver::admm);
  int iterations = low_rank_of(parameters) == LowRank::frobenius ? 20 : 50;
  if (solver == Solver::ladmap) iterations = 300;
  if (parameters.tolerance) iterations = 5000;
  return {.solver = solver,
          .iterations = parameters.max_iterations.value_or(iterations),
          .tolerance = parameters.tolerance.value_or(0)};
}

/// A row for each member: its positions, taken from each frame's mean and scaled to length 1 on
/// average, then the lifted terms.
Matrix window_points(const TrackTable& sample, const TrackWindow& window, Index length,
                     bool lifted) {
  const Index n = std::ssize(window.members);
  const auto frames = Eigen::seqN(window.first, length);
  Matrix positions(n, 2 * length);
  positions.leftCols(length) = sample.x(frames, window.members).transpose().cast<double>();
  positions.rightCols(length) = sample.y(frames, window.members).transpose().cast<double>();
  positions.rowwise() -= positions.colwise().mean().eval();
  positions *= std::sqrt(n) / std::max(positions.norm(), 1e-12);
  if (!lifted) return positions;

  const Vector middle_x = positions.leftCols(length).rowwise().mean();
  const Vector middle_y = positions.rightCols(length).rowwise().mean();
  Matrix offsets = positions * std::sqrt(length);
  offsets.leftCols(length).colwise() -= middle_x * std::sqrt(length);
  offsets.rightCols(length).colwise() -= middle_y * std::sqrt(length);
  Matrix points(n, 6 * length);
  points << positions, middle_x.asDiagonal() * offsets, middle_y.asDiagonal() * offsets;
  return points;
}

Svd<double> window_directions(Matrix points, double fit, const Parameters& parameters) {
  if (parameters.clean.value_or(0) > 0) points = clean_columns(points, {.gamma = parameters.clean});
  if (parameters.affine.value_or(true)) {
    points.conservativeResize(Eigen::NoChange, points.cols() + 1);
    points.rightCols(1).setOnes();
  }
  const double rounding = 1e-7 * points.norm();
  const double silent = parameters.rank ? 0 : std::sqrt(kLeastDirectionGain / fit);
  Svd<double> svd = svd_above(points, std::clamp(silent, rounding, 1e6 * rounding));
  const Index rank =
      std::min<Index>(svd.values.size(), parameters.rank.value_or(kMostTrackDirections));
  return {svd.left.leftCols(rank), svd.values.head(rank), {}};
}

template <typename Scalar>
std::pair<MatrixF, Convergence> represent_window(const Svd<double>& svd, double fit,
                                                 double locality, Signs signs,
                                                 const Parameters& parameters) {
  const RowMatrix<Scalar> basis = svd.left.cast<Scalar>();
  const Loss loss = parameters.loss.value_or(Loss::squared);
  // The root makes one value of `fit` stand for the same noise under either loss.
  DenseSolution<Scalar> solution = solve_dense<Scalar>(
      {basis, svd.values, locality_cost(basis, svd.values, fit, locality, signs),
       low_rank_of(parameters), loss, loss == Loss::l21 ? std::sqrt(fit) : fit},
      schedule_of(parameters));
  return {solution.coefficients.template cast<float>(), std::move(solution.convergence)};
}

/// Scales C + C^T to a unit diagonal, like a correlation, and sharpens it.
MatrixF sharpened(const MatrixF& coefficients) {
  const VectorF scale = (2 * coefficients.diagonal().array()).max(1e-12F).rsqrt();
  MatrixF affinity = coefficients + coefficients.transpose();
  affinity = (scale.asDiagonal() * affinity * scale.asDiagonal()).array().min(1);
  affinity = affinity.array().square().square();
  affinity.diagonal().setZero();
  return affinity;
}

}  // namespace

std::vector<TrackSetting> track_settings(const TrackPlan& plan, const Parameters& parameters) {
  // Tracks move less within a window than as a whole, so a window needs a tighter fit.
  std::vector<TrackSetting> settings{{3e6, 8, false}, {3e5, 16, true}};
  if (low_rank_of(parameters) == LowRank::nuclear) settings = nuclear_track_settings();
  if (!plan.is_whole()) {
    settings = {{3e7, 20, true}, {3e6, 60, true}};
  }
  if (parameters.fit && parameters.locality) settings.resize(1);
  for (TrackSetting& setting : settings) {
    setting.fit = parameters.fit.value_or(setting.fit);
    setting.locality = parameters.locality.value_or(setting.locality);
  }
  return settings;
}

TrackGraph learn_track_graph(const TrackTable& sample, const TrackPlan& plan,
                             const TrackSetting& setting, const Parameters& parameters) {
  TrackGraph graph{.setting = setting, .convergence = {.status = Status::converged}};
  const bool is_nuclear = low_rank_of(parameters) == LowRank::nuclear;
  const Index total = sample.tracks;
  MatrixF coefficients = MatrixF::Zero(total, total);
  MatrixF affinity = MatrixF::Zero(total, total);
  MatrixF shared = MatrixF::Zero(total, total);
  for (const TrackWindow& window : plan.windows) {
    const auto n = static_cast<double>(window.members.size());
    const double fit = setting.fit / n;
    const Svd<double> svd = window_directions(
        window_points(sample, window, plan.window_length, setting.lifted), fit, parameters);
    if (svd.values.size() == 0) continue;
    const auto represent =
        parameters.tolerance ? represent_window<double> : represent_window<float>;
    auto [solved, convergence] =
        represent(svd, fit, setting.locality / n, setting.signs, parameters);
    graph.rank = std::max(graph.rank, svd.values.size());
    if (std::pair(convergence.status, convergence.primal_residual) >=
        std::pair(graph.convergence.status, graph.convergence.primal_residual)) {
      graph.convergence = std::move(convergence);
    }
    const MatrixF sharp = is_nuclear ? nuclear_track_affinity(solved) : sharpened(solved);
    for (Index i = 0; i < sharp.rows(); ++i) {
      for (Index j = 0; j < sharp.cols(); ++j) {
        const Index at = window.members[i] * total + window.members[j];
        coefficients.data()[at] += solved(i, j);
        affinity.data()[at] += sharp(i, j);
        shared.data()[at] += 1;
      }
    }
  }
  coefficients.array() /= shared.array().max(1);
  affinity.array() /= shared.array().max(1);
  graph.representation = graph_from_dense(coefficients, kCoefficientFloor);
  graph.affinity = symmetrised(graph_from_dense(affinity, is_nuclear ? 0 : kAffinityFloor));
  return graph;
}

void require_graph_memory(const TrackPlan& plan, const Parameters& parameters) {
  double widest = 0;
  for (const TrackWindow& window : plan.windows) {
    widest = std::max(widest, static_cast<double>(window.members.size()));
  }
  const auto total = static_cast<double>(plan.sample.size());
  const double solver = dense_matrices(low_rank_of(parameters), schedule_of(parameters).solver) *
                        (parameters.tolerance ? 2 : 1);
  const double at_once = std::min<double>(thread_count(), track_settings(plan, parameters).size());
  require_memory(at_once * sizeof(float) * (5 * total * total + (solver + 2) * widest * widest),
                 text("the graph of ", total, " tracks"), "allow more memory or fewer threads");
}

void describe_graph(const TrackGraph& graph, const Parameters& parameters, Summary& summary) {
  summary.set("low_rank", std::string(name(low_rank_of(parameters))));
  summary.set("solver", std::string(name(schedule_of(parameters).solver)));
  summary.set("loss", std::string(name(parameters.loss.value_or(Loss::squared))));
  summary.set("fit", graph.setting.fit);
  summary.set("locality", graph.setting.locality);
  summary.set("lifted", graph.setting.lifted);
  summary.set("clean", parameters.clean.value_or(0));
  summary.set("rank", std::int64_t{graph.rank});
  summary.record(graph.convergence);
}

}  // namespace lnrsi
