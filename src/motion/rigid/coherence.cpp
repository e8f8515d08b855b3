#include "motion/rigid/coherence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <Eigen/LU>

#include "base/groups.hpp"

namespace lnrsi {
namespace {

/// The weight of the logarithm of the normalised cut between neighbours.
constexpr double kCutWeight = 0.25;
constexpr double kNegligibleCut = 0.02;
/// The weight of the log volume of every group but the widest, which is the background.
constexpr double kObjectVolumeWeight = 0.125;
constexpr double kNegligibleVariance = 1e-3;

double normalised_cut(const Matrix& weights) {
  return (1 - weights.diagonal().array() / weights.rowwise().sum().array().max(1e-30)).sum();
}

Matrix links_between(const RowMatrix<int>& neighbours, const Labels& labels, Index groups) {
  Matrix links = Matrix::Zero(groups, groups);
  for (Index i = 0; i < neighbours.rows(); ++i) {
    for (const int other : neighbours.row(i)) {
      if (other >= 0) links(labels[i], labels[other]) += 1;
    }
  }
  return links + links.transpose();
}

/// Half the log determinant of the covariance of position and velocity, averaged over the frames.
double log_volume(const TrackTable& tracks, const Members& members, float horizon) {
  double total = 0;
  double weight = 0;
  for (Index frame = 1; frame < tracks.frames(); ++frame) {
    Eigen::Matrix4d moments = Eigen::Matrix4d::Zero();
    Eigen::Vector4d sum = Eigen::Vector4d::Zero();
    double count = 0;
    for (const Index i : members) {
      if (tracks.seen(frame, i) * tracks.seen(frame - 1, i) == 0) continue;
      const float x = tracks.x(frame, i);
      const float y = tracks.y(frame, i);
      const Eigen::Vector4d state(x, y, horizon * (x - tracks.x(frame - 1, i)),
                                  horizon * (y - tracks.y(frame - 1, i)));
      moments.noalias() += state * state.transpose();
      sum += state;
      count += 1;
    }
    if (count <= 4) continue;  // So few have no volume.
    Eigen::Matrix4d covariance = (moments - sum * sum.transpose() / count) / count;
    covariance.diagonal().array() += kNegligibleVariance;
    total += count * std::log(covariance.determinant()) / 2;
    weight += count;
  }
  return weight > 0 ? total / weight : 0;
}

}  // namespace

double Coherence::cost(const Labels& labels) const {
  const std::vector<Members> groups = group_members(labels);
  const double neighbour_cut =
      normalised_cut(links_between(neighbours, labels, std::ssize(groups)));
  double total = kCutWeight * std::log(neighbour_cut + kNegligibleCut);
  double widest = -std::numeric_limits<double>::infinity();
  for (const Members& members : groups) {
    const double share = static_cast<double>(members.size()) / labels.size();
    const double volume = log_volume(tracks, members, horizon);
    // The first term is the negative log likelihood of a mixture with a Gaussian for each group.
    total += share * (volume - std::log(share)) + kObjectVolumeWeight * volume;
    widest = std::max(widest, volume);
  }
  return total - kObjectVolumeWeight * widest;
}

}  // namespace lnrsi
