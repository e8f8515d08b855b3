#include "motion/video/points.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace lnrsi {
namespace {

/// However small an object is, it gets this many points if it has as many cells.
constexpr int kLeastPointsOnAnObject = 4;
/// A round trip may miss by a pixel, and by this share of the step.
constexpr float kRoundTripShare = 0.2F;
/// Points keep off the cells that are too near the threshold.
constexpr float kMostDoubt = 0.7F;

Place in_video(const View& view, const Frame& mask, const Place& place) {
  const ImageShape shape = view.picture.shape();
  const Eigen::Array2f size(mask.shape.width, mask.shape.height);
  return ((place.array() + 0.5F) * size / Eigen::Array2f(shape.width, shape.height) - 0.5F)
      .max(0)
      .min(size - 1);
}

Index cell_at(const View& view, const Place& place) {
  return view.cells.of_pixel[pixel_at(view.picture.shape(), place)];
}

float doubt_at(const View& view, const Place& place) {
  const Index cell = cell_at(view, place);
  // Beside an object, the flow drags the scenery along.
  const float dragged = view.objects[cell] == 0 ? view.defiance[cell] : 0;
  return std::max(1 - std::abs(2 * view.moving[cell] - 1), dragged);
}

bool lies_on(const View& view, const Place& place, int object) {
  return is_inside(view.picture.shape(), place) && view.objects[cell_at(view, place)] == object &&
         doubt_at(view, place) <= kMostDoubt;
}

bool lies_on(const View& view, const Frame& mask, const Place& place, int object) {
  return lies_on(view, place, object) &&
         mask.pixels[pixel_at(mask.shape, in_video(view, mask, place))] == object;
}

bool is_flow_sure(const View& view, const Place& place) {
  const Eigen::Vector2i step = (place / kFlowStride).cast<int>();
  return view.misses[step.y() * view.ahead.shape.width + step.x()] <
         1 + kRoundTripShare * (carried(view.ahead, place) - place).norm();
}

}  // namespace

void PointFollower::seed(const View& view, const Frame& mask, const View& next) {
  const ImageShape shape = view.picture.shape();
  // The picture is cut into a plot for each point, and an empty one gets a new point.
  const double side = std::max(std::sqrt(1.0 * shape.height * shape.width / wanted_), 1.0);
  const Index columns = std::lround(std::max(shape.width / side, 1.0));
  const Index rows = std::lround(
      std::max(1.0 * std::min<Index>(wanted_, shape.height * shape.width) / columns, 1.0));
  const Eigen::Array2f plot_size(1.0F * shape.width / columns, 1.0F * shape.height / rows);
  const auto plot_of = [&](const Place& place) {
    const Eigen::Array2i plot = (place.array() / plot_size).cast<int>();
    return plot.y() * columns + plot.x();
  };
  std::vector<int> occupied(rows * columns);
  std::map<int, int> carried_by;
  // Where the flow crowds points together, the youngest make way.
  std::erase_if(riders_, [&](const Rider& rider) {
    return ++occupied[plot_of(rider.place)] > kLeastPointsOnAnObject;
  });
  for (const Rider& rider : riders_) ++carried_by[rider.object];

  std::vector<Rider> fresh;
  const auto try_place = [&](const Place& place) {
    const int object = view.objects[cell_at(view, place)];
    if (!lies_on(view, mask, place, object) || !is_flow_sure(view, place) ||
        !lies_on(next, carried(view.ahead, place), object)) {
      return;
    }
    fresh.push_back({0, object, place});
    ++carried_by[object];
  };
  for (Index plot = 0; plot < rows * columns; ++plot) {
    const Index row = plot / columns;
    if (occupied[plot] == 0)
      try_place((Eigen::Array2f(plot % columns, row) + 0.5F) * plot_size - 0.5F);
  }
  for (Index cell = 0; cell < view.cells.count(); ++cell) {
    const int object = view.objects[cell];
    if (object != 0 && carried_by[object] < kLeastPointsOnAnObject)
      try_place(view.cells.place(cell));
  }
  std::ranges::stable_sort(fresh, {}, &Rider::object);
  for (Rider& rider : fresh) rider.track = started_++;
  riders_.insert(riders_.end(), fresh.begin(), fresh.end());
}

std::vector<TrackedPoint> PointFollower::follow(const View& view, const Frame& mask,
                                                const View* next) {
  std::erase_if(
      riders_, [&](const Rider& rider) { return !lies_on(view, mask, rider.place, rider.object); });
  if (next) seed(view, mask, *next);
  std::vector<TrackedPoint> points;
  points.reserve(riders_.size());
  for (const Rider& rider : riders_) {
    const Place place = in_video(view, mask, rider.place);
    points.push_back(
        {rider.track, rider.object, place.x(), place.y(), doubt_at(view, rider.place)});
  }
  std::erase_if(riders_,
                [&](const Rider& rider) { return !next || !is_flow_sure(view, rider.place); });
  for (Rider& rider : riders_) rider.place = carried(view.ahead, rider.place);
  return points;
}

}  // namespace lnrsi
