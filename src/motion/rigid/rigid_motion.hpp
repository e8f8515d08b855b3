#pragma once

#include <vector>

#include "motion/rigid/projection.hpp"
#include "motion/rigid/track_table.hpp"

namespace lnrsi {

struct RigidFit {
  int sweeps = 0;  ///< Each moves every camera and then every point.
  /// Some members may be mismatches, so those far off the body's plane do not shape its motion.
  bool has_strays = false;
};

/// One rigid body seen in perspective: a projective camera for each frame and a point in space for
/// each track, fitted by bundle adjustment with Cauchy weights on whole tracks.
///
/// A residual is a track's squared reprojection error for each degree of freedom that the fit
/// leaves, in the table's units, so that it estimates the noise variance for a group of any size.
class RigidMotion {
 public:
  RigidMotion(TrackTable members, const RigidFit& how);

  /// Of the members.
  [[nodiscard]] const VectorF& residuals() const { return residuals_; }
  /// Of any tracks over the same frames, each placed where these cameras explain it best.
  [[nodiscard]] VectorF residuals_of(TrackTable tracks) const;

 private:
  void to_own_units(TrackTable& table) const;
  [[nodiscard]] VectorF to_residuals(const VectorF& errors, const TrackTable& table) const;

  std::vector<Camera> cameras_;
  float centre_x_ = 0;
  float centre_y_ = 0;
  float spread_ = 1;
  float overfit_ = 1;  ///< Makes up for the degrees of freedom that the cameras took.
  VectorF residuals_;
};

}  // namespace lnrsi
