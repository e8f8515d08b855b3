#include "cluster/concealment.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cluster/exemplars.hpp"
#include "linalg/scaling.hpp"

namespace lnrsi {
namespace {

constexpr double kScalesPerOctave = 4;

/// Each knot becomes the mean of a few, which come from several points.
void average_quantiles(Space& space, Index points) {
  const Matrix knots = space.quantiles;
  const Index count = std::max<Index>(1, std::min(points, knots.cols()) / kLeastMembers);
  space.quantiles.resize(knots.rows(), count);
  for (Index bin = 0; bin < count; ++bin) {
    const Index first = bin * knots.cols() / count;
    const auto own = knots.middleCols(first, (bin + 1) * knots.cols() / count - first);
    // Counted from the first, so that equal knots keep their value to the last digit.
    space.quantiles.col(bin) = own.col(0) + (own.colwise() - own.col(0)).rowwise().mean();
  }
  space.centre.array() +=
      0.5 / static_cast<double>(knots.cols()) - 0.5 / static_cast<double>(count);
}

void round_scale(Space& space, MatrixF& exemplars) {
  if (space.scale.minCoeff() == space.scale.maxCoeff()) return;
  for (Index j = 0; j < space.scale.cols(); ++j) {
    double& scale = space.scale(0, j);
    const double rounded =
        std::exp2(std::round(std::log2(scale) * kScalesPerOctave) / kScalesPerOctave);
    if (!std::isnormal(rounded)) continue;
    const auto change = static_cast<float>(rounded / std::exchange(scale, rounded));
    if (space.projection.size() > 0) {
      space.projection.row(j) /= change;
    } else {
      exemplars.col(j) *= change;
    }
  }
}

/// The exemplar nearest to the centre takes its place. Float has most digits there.
void centre_on_exemplar(Space& space, Model& model) {
  VectorF distances = model.exemplars.rowwise().squaredNorm();
  for (Index e = 0; e < distances.size(); ++e) {
    if (model.members[e] < kLeastMembers) distances[e] = std::numeric_limits<float>::infinity();
  }
  Index nearest = 0;
  distances.minCoeff(&nearest);
  const Eigen::RowVectorXf shift = model.exemplars.row(nearest);
  model.exemplars.rowwise() -= shift;
  space.centre.array() +=
      (space.scale.array() > 0).select(shift.cast<double>().array() / space.scale.array(), 0);
}

/// A plain mean, less the exemplars, would leave a point that is in none of them.
void centre_on_filling(PointMap& map, MatrixF& exemplars) {
  Space& space = map.space;
  const Matrix centre =
      map.is_sparse() || map.strokes ? Matrix::Zero(1, map.features()) : map.filling.mean;
  const Eigen::RowVectorXf shift = (space.centre - centre).cwiseProduct(space.scale).cast<float>();
  exemplars.rowwise() += (shift * space.projection).eval();
  space.centre = centre;
}

}  // namespace

void conceal_statistics(PointMap& map, Model& model) {
  Space& space = map.space;
  if (space.directions) return;
  if (space.quantiles.size() > 0) {
    return average_quantiles(space,
                             std::reduce(model.members.begin(), model.members.end(), Index{0}));
  }
  round_scale(space, model.exemplars);
  space.projection.size() > 0 ? centre_on_filling(map, model.exemplars)
                              : centre_on_exemplar(space, model);
}

void drop_directions(const std::vector<Index>& columns, Space& space, MatrixF& exemplars) {
  if (columns.empty() || space.projection.size() == 0) return;
  space.projection(Eigen::all, columns).setZero();
  exemplars(Eigen::all, columns).setZero();
  if (space.metric == Metric::angular) exemplars = unit_rows<float>(exemplars);
}

}  // namespace lnrsi
