#include "motion/video/track_log.hpp"

#include <algorithm>
#include <limits>

#include "base/job.hpp"
#include "base/text.hpp"

namespace lnrsi {

void TrackLog::add(const MaskedFrame& frame) {
  ++frames_;
  for (const TrackedPoint& point : frame.points) {
    if (point.track == std::ssize(labels_)) {
      labels_.push_back(point.label);
      doubts_.push_back(point.doubt);
    }
    doubts_[point.track] = std::min(doubts_[point.track], point.doubt);
  }
  if (!keeps_places_) return;
  require_memory(2.0 * sizeof(double) * std::ssize(labels_) * frames_,
                 text("keeping ", labels_.size(), " tracks of ", frames_, " frames"),
                 "use a shorter clip or fewer points");
  points_.push_back(frame.points);
}

VectorF TrackLog::doubts() const {
  return Eigen::Map<const VectorF>(doubts_.data(), std::ssize(doubts_));
}

Matrix TrackLog::places() const {
  Matrix tracks = Matrix::Constant(std::ssize(labels_), 2 * std::ssize(points_),
                                   std::numeric_limits<double>::quiet_NaN());
  for (Index frame = 0; frame < std::ssize(points_); ++frame) {
    for (const TrackedPoint& point : points_[frame]) {
      tracks.row(point.track).segment<2>(2 * frame) << point.x, point.y;
    }
  }
  return tracks;
}

}  // namespace lnrsi
