#include "motion/rigid/rigid_motion.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <Eigen/LU>

#include "base/job.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

using TrackValues = Eigen::ArrayXf;

/// The pull towards affine cameras, divided by the number of tracks: only small groups need it.
constexpr float kCameraStiffness = 2;
/// Nor is it ever more than this times the noise variance, so that clean tracks are fitted exactly.
constexpr float kStiffnessPerVariance = 1000;
/// The share of sweeps that use milder weights. Cauchy weights from the start would mute the near
/// points, whose parallax the fit has yet to learn.
constexpr float kMildSweepShare = 0.7F;
/// A body has receded when its image has shrunk to this share of its area.
constexpr float kReceded = 0.9F;
/// A frame with less than this share of the fullest one's tracks is no place to start.
constexpr float kSparseFrame = 0.25F;
constexpr float kSweepMomentum = 0.9F;
/// A sweep that raises the error by more than this factor restarts the momentum.
constexpr float kSweepSetback = 1.02F;
/// A stray lies this many times as far off the plane as the median track.
constexpr float kStrayDistance = 10;
constexpr int kPlaneSweeps = 4;
/// Stands for a track that the cameras cannot place. The members' spread is 1.
constexpr float kHopelessError = 1e6F;

TrackValues frames_seen(const TrackTable& table) {
  TrackValues count = TrackValues::Zero(table.padded());
  for (Index f = 0; f < table.frames(); ++f) count += table.seen.row(f).array().transpose();
  return count;
}

/// Each track's coordinates, less the three that place its point.
TrackValues track_freedom(const TrackTable& table) { return (2 * frames_seen(table) - 3).max(1); }

TrackValues finite_errors(const VectorF& errors) {
  return (errors.array() < kHopelessError).select(errors.array(), kHopelessError);
}

/// The state of one fit, in units where the members have centre 0 and spread 1.
class Adjustment {
 public:
  Adjustment(const TrackTable& table, std::vector<Camera>& cameras)
      : table_(table),
        cameras_(cameras),
        stiffness_(kCameraStiffness / static_cast<float>(table.tracks)),
        freedom_(track_freedom(table)),
        trusted_(TrackValues::Ones(table.padded())),
        points_(Structure::Zero(3, table.padded())) {}

  /// Fits a homography to each frame. Points are held in the coordinates of one frame, which
  /// cannot reach behind its camera, so that must be the one that sees the body from furthest.
  void fit_plane() {
    const TrackValues counts = table_.seen.rowwise().sum();
    Index start = 0;
    (counts - (TrackValues::LinSpaced(counts.size(), 0, 1) - 0.5F).abs()).maxCoeff(&start);
    chain_from(start);
    Index furthest = start;
    float least_area = kReceded;
    for (Index frame = 0; frame < table_.frames(); ++frame) {
      const float area = cameras_[frame].topLeftCorner<2, 2>().determinant();
      if (area >= least_area || counts[frame] < kSparseFrame * counts[start]) continue;
      furthest = frame;
      least_area = area;
    }
    if (furthest != start) chain_from(furthest);
    move_points(true);
    weights_ = weights_.cwiseSqrt();
    move_cameras();
    move_points(true);
  }

  /// Reweighting comes too late for a few gross mismatches: they pass for parallax, and the whole
  /// motion bends to them.
  void mute_strays() {
    for (int sweep = 0; sweep < kPlaneSweeps; ++sweep) {
      move_cameras();
      move_points(true);
    }
    trusted_ = (weights_.array() > 2 / (kStrayDistance * kStrayDistance)).cast<float>();
    weights_.array() *= trusted_;
  }

  /// Lifts the points off the plane. What the plane leaves of a rigid motion is parallax: it
  /// points at the epipole, with a length that gives the depth.
  void guess_depths() {
    const auto [u, v] = parallax();
    const TrackValues x = points_.row(0);
    const TrackValues y = points_.row(1);
    // Least squares for the epipole e: the sum of (line . e)^2 over a normalising form.
    Eigen::Matrix3d misfit = Eigen::Matrix3d::Zero();
    Eigen::Matrix3d norm = Eigen::Matrix3d::Zero();
    for (Index i = 0; i < table_.tracks; ++i) {
      const Eigen::Vector3d line(v[i], -u[i], u[i] * y[i] - v[i] * x[i]);
      const Eigen::Matrix3d form{
          {1, 0, -x[i]}, {0, 1, -y[i]}, {-x[i], -y[i], x[i] * x[i] + y[i] * y[i]}};
      misfit += weights_[i] * line * line.transpose();
      norm += weights_[i] * (u[i] * u[i] + v[i] * v[i]) * form;
    }
    misfit.diagonal().array() += 1e-6 * misfit.trace();
    Eigen::Matrix3d power = misfit.inverse() * norm;
    for (int squaring = 0; squaring < 6; ++squaring) power = (power * power).normalized();
    if (!power.allFinite()) return;  // The plane explains everything.
    Index longest = 0;
    power.colwise().squaredNorm().maxCoeff(&longest);
    const Eigen::Vector3f epipole = power.col(longest).normalized().cast<float>();

    constexpr float kNearEpipole = 0.02F;  // There, parallax says nothing of depth.
    const TrackValues along_x = epipole[0] - epipole[2] * x;
    const TrackValues along_y = epipole[1] - epipole[2] * y;
    const VectorF depth = trusted_ * (along_x * u + along_y * v) /
                          (along_x.square() + along_y.square() + kNearEpipole);
    points_.row(2) = depth.normalized() * std::sqrt(static_cast<float>(table_.tracks));
  }

  /// Alternates between cameras and points. Momentum on the cameras cuts the sweeps fivefold.
  void adjust(int sweeps) {
    std::vector<Camera> before = cameras_;
    float last_error = std::numeric_limits<float>::infinity();
    float run = 0;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      check_interrupt();
      if (sweep < kMildSweepShare * sweeps) weights_ = weights_.cwiseSqrt();
      move_cameras();
      const float momentum = sweep + 2 < sweeps ? std::min(kSweepMomentum, run / (run + 2)) : 0;
      for (Index frame = 0; frame < table_.frames(); ++frame) {
        const Camera step = cameras_[frame] - before[frame];
        before[frame] = cameras_[frame];
        cameras_[frame] += momentum * step;
      }
      const float error = move_points(false);
      run = error > kSweepSetback * last_error ? 0 : run + 1;
      last_error = error;
    }
  }

  VectorF errors() { return step_points(table_, 0, cameras_, PointStep::measure, false, points_); }

 private:
  /// Goes outwards from one frame, placing each track as it appears.
  void chain_from(Index start) {
    cameras_.assign(table_.frames(), Camera{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, 1}});
    weights_ = table_.seen.row(start);
    points_.row(0) = table_.x.row(start);
    points_.row(1) = table_.y.row(start);
    for (Index frame = start + 1; frame < table_.frames(); ++frame) extend(frame, frame - 1);
    for (Index frame = start - 1; frame >= 0; --frame) extend(frame, frame + 1);
  }

  void extend(Index frame, Index from) {
    cameras_[frame] = cameras_[from];
    step_camera(table_, frame, points_, weights_, stiffness_, cameras_[frame]);
    const TrackValues fresh = table_.seen.row(frame).transpose().array() * (1 - weights_.array());
    if (fresh.sum() == 0) return;
    Structure placed = Structure::Zero(3, table_.padded());
    step_points(table_, frame, {&cameras_[frame], 1}, PointStep::algebraic, true, placed);
    points_ += placed * fresh.matrix().asDiagonal();
    weights_ += fresh.matrix();
  }

  void move_cameras() {
    for (Index frame = 0; frame < table_.frames(); ++frame) {
      step_camera(table_, frame, points_, weights_, stiffness_, cameras_[frame]);
    }
  }

  /// Also reweighs the tracks. Returns the sum of their root-mean-square errors.
  float move_points(bool flat) {
    const TrackValues errors =
        finite_errors(step_points(table_, 0, cameras_, PointStep::geometric, flat, points_)) /
        freedom_;
    const float typical = median_of(VectorF(errors.head(table_.tracks))) + 1e-12F;
    weights_ = 2 * typical / (errors + typical) * trusted_;
    stiffness_ = std::min(kCameraStiffness / table_.tracks, kStiffnessPerVariance * typical);
    return errors.sqrt().sum();
  }

  /// The slope in time of each track's offset from the plane's prediction.
  [[nodiscard]] std::pair<TrackValues, TrackValues> parallax() const {
    TrackValues middle = TrackValues::Zero(table_.padded());
    TrackValues u = middle;
    TrackValues v = middle;
    TrackValues leverage = middle + 1e-9F;
    for (Index f = 0; f < table_.frames(); ++f) middle += f * table_.seen.row(f).array();
    middle /= frames_seen(table_).max(1);
    for (Index f = 0; f < table_.frames(); ++f) {
      const auto image = [&](int row) {
        const Camera& camera = cameras_[f];
        return (camera(row, 0) * points_.row(0).array() + camera(row, 1) * points_.row(1).array() +
                camera(row, 3))
            .transpose();
      };
      const TrackValues depth = image(2).max(kNearestDepth);
      const TrackValues time = (f - middle) * table_.seen.row(f).transpose().array();
      u += time * (table_.x.row(f).transpose().array() - image(0) / depth);
      v += time * (table_.y.row(f).transpose().array() - image(1) / depth);
      leverage += time.square();
    }
    return {u / leverage, v / leverage};
  }

  const TrackTable& table_;
  std::vector<Camera>& cameras_;
  float stiffness_;
  TrackValues freedom_;
  TrackValues trusted_;  ///< 0 or 1.
  Structure points_;
  VectorF weights_;
};

}  // namespace

RigidMotion::RigidMotion(TrackTable members, const RigidFit& how) {
  const float sightings = std::max(members.seen.sum(), 1.0F);
  centre_x_ = members.x.sum() / sightings;
  centre_y_ = members.y.sum() / sightings;
  const float scatter = (members.x - centre_x_ * members.seen).squaredNorm() +
                        (members.y - centre_y_ * members.seen).squaredNorm();
  spread_ = std::max(std::sqrt(scatter / sightings), 1e-6F);
  to_own_units(members);

  // A camera has 11 parameters, and the choice of coordinates in space gives 15 back.
  const float taken = (2 * members.seen.rowwise().sum().array()).min(11).sum() - 15;
  overfit_ =
      1 / std::clamp(1 - taken / track_freedom(members).head(members.tracks).sum(), 0.05F, 1.0F);

  Adjustment fit(members, cameras_);
  fit.fit_plane();
  if (how.has_strays) fit.mute_strays();
  fit.guess_depths();
  fit.adjust(how.sweeps);
  residuals_ = to_residuals(fit.errors(), members);
}

VectorF RigidMotion::residuals_of(TrackTable tracks) const {
  to_own_units(tracks);
  Structure points = Structure::Zero(3, tracks.padded());
  for (const PointStep kind : {PointStep::algebraic, PointStep::geometric, PointStep::geometric}) {
    step_points(tracks, 0, cameras_, kind, false, points);
  }
  return to_residuals(step_points(tracks, 0, cameras_, PointStep::measure, false, points), tracks);
}

void RigidMotion::to_own_units(TrackTable& table) const {
  table.x = (table.x - centre_x_ * table.seen) * (1 / spread_);
  table.y = (table.y - centre_y_ * table.seen) * (1 / spread_);
}

VectorF RigidMotion::to_residuals(const VectorF& errors, const TrackTable& table) const {
  return (finite_errors(errors) / track_freedom(table)).head(table.tracks) * overfit_ * spread_ *
         spread_;
}

}  // namespace lnrsi
