#include "motion/video/following.hpp"

#include <cmath>

#include "motion/video/tally.hpp"

namespace lnrsi {
namespace {

/// A round trip that ends this many pixels from its start counts half.
constexpr float kRoundTripSlack = 1.5F;
/// In pixels.
constexpr float kTellingDistance = 1.5F;
/// At a cut, less than this share of the picture's detail is found again in the next frame.
constexpr float kLeastFoundDetail = 0.08F;

Eigen::ArrayXf flow_errors(const View& view, const Flow& flow, const View& other) {
  WarpErrors errors(view.cells.count());
  for_each_sample(view, [&](Index cell, const Place& place, Index pixel) {
    errors.add(cell, view.picture.colour(pixel), other.picture.colour_at(carried(flow, place)));
  });
  return errors.means();
}

}  // namespace

void link_views(View& earlier, View& later) {
  const ImageShape shape = earlier.picture.shape();
  constexpr float kSampleShare = 1.0F * kFlowStride * kFlowStride / (kCellSide * kCellSide);
  Tally onward(earlier.cells.count(), later.cells.count());
  earlier.misses.reserve(earlier.ahead.steps.size() / 2);
  VectorF returned = VectorF::Zero(earlier.cells.count());
  for_each_sample(earlier, [&](Index cell, const Place& place, Index) {
    const Place there = carried(earlier.ahead, place);
    const float miss = (carried(later.behind, there) - place).norm();
    earlier.misses.push_back(static_cast<std::uint8_t>(std::min(255.0F, miss)));
    if (!is_inside(shape, there)) return;
    const float doubt = miss / kRoundTripSlack;
    const float weight = kSampleShare / (1 + doubt * doubt * doubt * doubt);
    onward.add(cell, later.cells.of_pixel[pixel_at(shape, there)], weight);
    returned[cell] += weight;
  });
  // Plain areas match whatever the flow is, so the cells vote by their detail.
  const Eigen::ArrayXf detail = earlier.cells.slopes.rowwise().sum();
  const Eigen::ArrayXf errors = flow_errors(earlier, earlier.ahead, later);
  const Eigen::ArrayXf matches = (errors < detail + kWarpNoise).cast<float>();
  if ((detail * matches * returned.array()).sum() <
      kLeastFoundDetail * (detail * earlier.cells.areas.array()).sum() / (kCellSide * kCellSide)) {
    earlier.ahead = later.behind = {};
    return;
  }
  later.starts_shot = false;
  take_over(earlier.onward, onward.sums());
  earlier.flow_errors.col(0) = errors;
  later.flow_errors.col(1) = flow_errors(later, later.behind, earlier);
}

void trace_cells(Views& views, Index position) {
  View& view = views[position];
  const Index count = view.cells.count();
  // A cell's centre is always followed, as a thin cell may hold no sample.
  std::vector<std::pair<Index, Place>> starts;
  starts.reserve(count + view.misses.size());
  for (Index cell = 0; cell < count; ++cell) starts.emplace_back(cell, view.cells.place(cell));
  for_each_sample(view, [&](Index cell, const Place& place, Index) {
    if (static_cast<int>(place.sum()) % (2 * kFlowStride) == 0) starts.emplace_back(cell, place);
  });
  VectorF samples = VectorF::Zero(count);
  for (const auto& start : starts) ++samples[start.first];

  Trajectories& traced = view.traced;
  traced.speeds.setZero(count, 4 * kReach);
  for (const int way : {1, -1}) {
    std::vector<std::pair<Index, Place>> ends = starts;
    for (int gap = 1; gap <= kReach; ++gap) {
      const View& from = views[position + way * (gap - 1)];
      const Flow& flow = way > 0 ? from.ahead : from.behind;
      if (flow.steps.empty()) break;
      auto sums = traced.speeds.middleCols<2>(2 * (traced.ahead + traced.behind));
      for (std::size_t i = 0; i < ends.size(); ++i) {
        ends[i].second = carried(flow, ends[i].second);
        sums.row(ends[i].first) += ends[i].second - starts[i].second;
      }
      sums.array().colwise() /= gap * samples.array();
      ++(way > 0 ? traced.ahead : traced.behind);
    }
  }
  traced.speeds.conservativeResize(count, 2 * (traced.ahead + traced.behind));
}

int telling_gap(const View& view, Index cell, int way) {
  const float speed =
      (view.traced.displacement(cell, way) - view.scene.displacement(cell, way)).norm();
  int gap = 1;
  while (gap < view.traced.reach(way) && gap * speed < kTellingDistance) ++gap;
  return way * gap;
}

}  // namespace lnrsi
