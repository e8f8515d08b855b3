#include "motion/rigid/rigid_groups.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/groups.hpp"
#include "linalg/quantile.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {
namespace {

/// No tracker is better than 0.0003 of the scene's spread, some 0.05 pixel. Smaller residuals
/// only tell how well a group was overfitted.
constexpr float kResidualFloor = 1e-7F;
/// The share of neighbours that is granted to a group with none.
constexpr float kStrangerVote = 0.05F;
/// The weight of the mean log residual beside coherence. A track's errors are far from independent,
/// and count as about twice this many measurements.
constexpr double kRigidityWeight = 3;

double summed_logarithms(const VectorF& residuals) {
  return (residuals.array() + kResidualFloor).log().sum();
}

}  // namespace

Labels set_apart(Labels labels, const Members& block) {
  const int fresh = count_groups(labels);
  for (const Index track : block) labels[track] = fresh;
  return renumber(std::move(labels));
}

RigidGroups::RigidGroups(Coherence scene, const RigidFit& fit)
    : scene_(std::move(scene)), fit_(fit) {}

const RigidMotion& RigidGroups::motion_of(const Members& members) const {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = motions_.find(members); known != motions_.end()) return known->second;
  }
  RigidMotion motion(scene_.tracks.of_tracks(members), fit_);
  const std::scoped_lock lock(mutex_);
  return motions_.try_emplace(members, std::move(motion)).first->second;
}

double RigidGroups::misfit(const Members& members) const {
  return summed_logarithms(motion_of(members).residuals());
}

double RigidGroups::misfit_under(const Members& members, const Members& others) const {
  return summed_logarithms(motion_of(members).residuals_of(scene_.tracks.of_tracks(others)));
}

double RigidGroups::merge_loss(const Members& a, const Members& b) const {
  Members both;
  std::ranges::merge(a, b, std::back_inserter(both));
  return misfit(both) - misfit(a) - misfit(b);
}

VectorF RigidGroups::own_residuals(const Labels& labels) const {
  VectorF residuals(labels.size());
  for (const Members& members : group_members(labels)) {
    residuals(members) = motion_of(members).residuals();
  }
  return residuals;
}

double RigidGroups::cost(const Labels& labels) const {
  return kRigidityWeight * summed_logarithms(own_residuals(labels)) / labels.size() +
         scene_.cost(labels);
}

std::vector<double> RigidGroups::costs_apart(const Labels& labels,
                                             const std::vector<Members>& blocks) const {
  const VectorF own = own_residuals(labels);
  const double whole = summed_logarithms(own);
  std::vector<double> costs;
  for (const Members& block : blocks) {
    const double total = whole - summed_logarithms(own(block)) + misfit(block);
    costs.push_back(kRigidityWeight * total / labels.size() +
                    scene_.cost(set_apart(labels, block)));
  }
  return costs;
}

RigidGroups::Placement RigidGroups::place(const TrackTable& tracks,
                                          const RowMatrix<int>& neighbours,
                                          const Labels& labels) const {
  const std::vector<Members> groups = group_members(labels);
  const Index k = std::ssize(groups);
  MatrixF residuals(k, tracks.tracks);
  VectorF usual(k);
  for (Index g = 0; g < k; ++g) {
    const RigidMotion& motion = motion_of(groups[g]);
    residuals.row(g) = motion.residuals_of(tracks);
    usual[g] = median_of(motion.residuals()) + kResidualFloor;
  }
  const float noise = median_of(own_residuals(labels)) + kResidualFloor;

  Placement placed{Labels(tracks.tracks), VectorF(tracks.tracks), MatrixF(k, tracks.tracks)};
  VectorF votes(k);
  for (Index i = 0; i < tracks.tracks; ++i) {
    votes.setConstant(kStrangerVote * static_cast<float>(neighbours.cols()));
    for (const int other : neighbours.row(i)) {
      if (other >= 0) votes[labels[other]] += 1;
    }
    int& best = placed.labels[i];
    votes.array() /= (residuals.col(i).array() + noise).square();
    votes.maxCoeff(&best);
    placed.shares.col(i) = votes / votes.sum();
    placed.strain[i] = std::sqrt(residuals(best, i) / usual[best]);
  }
  return placed;
}

Labels RigidGroups::polished(Labels labels, int rounds) const {
  const int k = count_groups(labels);
  // Among very few tracks, all are neighbours and any group fits them.
  if (k == 1 || std::ssize(labels) <= 2 * scene_.neighbours.cols()) return labels;
  for (int round = 0; round < rounds; ++round) {
    Labels moved = place_own(labels).labels;
    const std::vector<Members> groups = group_members(moved);
    if (moved == labels || std::ssize(groups) < k || std::ranges::any_of(groups, &Members::empty))
      break;
    labels = std::move(moved);
  }
  return labels;
}

}  // namespace lnrsi
