#include "motion/video/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "linalg/quantile.hpp"
#include "motion/video/camera.hpp"
#include "motion/video/field.hpp"
#include "motion/video/following.hpp"

namespace lnrsi {
namespace {

constexpr float kGapsToConvince = 3;
constexpr float kNoisesToConvince = 8;
/// In pixels a frame.
constexpr float kLeastConvincing = 0.03F;
/// The pixels of a cell that defies the camera less than this are not worth a look.
constexpr float kNegligibleDefiance = 0.02F;

/// The straying that is half convincing. It lies in the gap between the scene and what moves, but
/// well above the noise, and never so high that a fast object hides a slow one.
float convincing_straying(const CameraFit& fit) {
  const float gap = best_split(fit.straying.cwiseSqrt());
  const float least = kNoisesToConvince * fit.noise + kLeastConvincing;
  return std::clamp(kGapsToConvince * gap * gap, least, 3 * least);
}

/// How unlike itself each cell looks one way in time: where the camera would put it, and where it
/// went.
std::pair<Eigen::ArrayXf, Eigen::ArrayXf> warp_errors(const Views& views, Index position, int way) {
  const View& view = views[position];
  const Index count = view.cells.count();
  Eigen::ArrayXi gaps = Eigen::ArrayXi::Zero(count);
  for (Index cell = 0; cell < count; ++cell) {
    if (view.defiance[cell] > kNegligibleDefiance) gaps[cell] = telling_gap(view, cell, way);
  }
  WarpErrors as_scene(count);
  WarpErrors as_traced(count);
  for_each_sample(view, [&](Index cell, const Place& place, Index pixel) {
    const int gap = gaps[cell];
    if (gap == 0) return;
    const WorkingPicture& other = views[position + gap].picture;
    const Colour colour = view.picture.colour(pixel);
    as_scene.add(cell, colour, other.colour_at(place + view.scene.displacement(cell, gap)));
    if (gap == way) return;
    as_traced.add(cell, colour, other.colour_at(place + view.traced.displacement(cell, gap)));
  });
  // The flow itself, which bends within a cell, reaches only the next frame.
  const auto by_flow = view.flow_errors.col(way > 0 ? 0 : 1).array();
  return {as_scene.means(), (gaps == way).select(by_flow, as_traced.means())};
}

/// Whether more of the picture keeps its pixels than changes them, and does not even creep.
bool is_camera_at_rest(const Views& views, Index position) {
  const View& view = views[position];
  const int way = view.traced.ahead >= view.traced.behind ? 1 : -1;
  const int reach = view.traced.reach(way);
  const WorkingPicture& other = views[position + way * reach].picture;
  WarpErrors as_still(view.cells.count());
  for_each_sample(view, [&](Index cell, const Place&, Index pixel) {
    as_still.add(cell, view.picture.colour(pixel), other.colour(pixel));
  });
  const Eigen::ArrayXf changes = as_still.means();
  const Eigen::ArrayXf weights = outwardness(view.cells) + kMiddleWeight;
  float lead = 0;
  std::vector<float> speeds;
  for (Index cell = 0; cell < changes.size(); ++cell) {
    // A plain cell would look the same wherever it went, so it has no vote.
    if (changes[cell] < view.cells.slopes.row(cell).sum()) {
      lead += weights[cell];
      speeds.push_back(view.traced.displacement(cell, way * reach).norm() / reach);
    }
    if (changes[cell] > 2 * view.flow_errors(cell, way > 0 ? 0 : 1) + kWarpNoise)
      lead -= weights[cell];
  }
  return lead > 0 && quantile_in_place(speeds, 0.25) < kLeastConvincing;
}

}  // namespace

float best_split(VectorF values) {
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const double total = values.cast<double>().sum();
  double lower = 0;
  double best = -1;
  double split = 0;
  for (Index below = 1; below < values.size(); ++below) {
    lower += values[below - 1];
    const double low = lower / below;
    const double high = (total - lower) / (count - below);
    const double separation = below * (count - below) * (high - low) * (high - low);
    if (separation > best) split = (low + high) / 2;
    best = std::max(best, separation);
  }
  return static_cast<float>(split);
}

void weigh_evidence(Views& views, Index position) {
  View& view = views[position];
  const Index count = view.cells.count();
  view.defiance = view.evidence.setZero(count);
  view.velocities.setZero(count, 2);
  if (view.traced.speeds.cols() == 0) return;
  CameraFit fit = fit_camera(view.cells, view.traced.speeds, 2 * view.traced.ahead,
                             is_camera_at_rest(views, position));
  const Eigen::ArrayXf odds = (fit.straying / convincing_straying(fit)).array().square();
  view.defiance = odds / (1 + odds);
  view.scene = {view.traced.ahead, view.traced.behind, std::move(fit.trajectories)};

  // Flow bleeds into plain or newly covered scenery, which the camera warps as well one way or the
  // other.
  Eigen::ArrayXf as_scene = Eigen::ArrayXf::Constant(count, std::numeric_limits<float>::max());
  Eigen::ArrayXf as_flow = as_scene;
  for (const int way : {1, -1}) {
    if (view.traced.reach(way) == 0) continue;
    const auto [scene, flow] = warp_errors(views, position, way);
    for (Index cell = 0; cell < count; ++cell) {
      if (flow[cell] >= as_flow[cell]) continue;
      const Place step = view.traced.displacement(cell, way) - view.scene.displacement(cell, way);
      view.velocities.row(cell).head<2>() = way * step;
    }
    as_scene = as_scene.min(scene);
    as_flow = as_flow.min(flow);
  }
  view.evidence = view.defiance.array() * (as_scene - as_flow).max(0) / (as_scene + kWarpNoise);
}

}  // namespace lnrsi
