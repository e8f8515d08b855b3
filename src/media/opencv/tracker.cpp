#include <algorithm>
#include <cmath>
#include <span>

#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "media/opencv/module.hpp"

namespace lnrsi::media::opencv {
namespace {

/// The side of the patch that is followed. A small one straddles fewer edges of objects.
constexpr int kPatchSide = 11;
/// The pyramid goes down to about this many pixels on the shorter side.
constexpr double kCoarsestSide = 20;
/// Tracking a point back must return it to within this many pixels.
constexpr double kRoundTripPixels = 0.5;
/// A patch must keep this correlation with its reference, which is renewed so that turning and
/// zooming pass. A point that is slowly being covered passes the round trip, but not this.
constexpr double kLeastCorrelation = 0.85;
constexpr int kReferenceFrames = 10;
constexpr int kSeedingInterval = 4;
/// The weakest corner taken, as a share of the strongest.
constexpr double kCornerQuality = 0.01;
/// Corners keep this share of the distance that an even grid of them would have.
constexpr double kSpacingShare = 0.6;
constexpr double kLeastSpacing = 4;
constexpr Index kTracksFollowedTogether = 64;

/// The patch around a point, with zero mean and unit length.
cv::Mat normalised_patch(const cv::Mat& image, cv::Point2f centre) {
  cv::Mat patch;
  cv::getRectSubPix(image, {kPatchSide, kPatchSide}, centre, patch, CV_32F);
  patch -= cv::mean(patch);
  cv::normalize(patch, patch);
  return patch;
}

class CornerTracker {
 public:
  CornerTracker(int corners, Spread spread) : corners_(corners), spread_(spread) {}

  std::vector<Sighting> operator()(const Frame& frame) {
    cv::Mat grey = view_of(frame);
    if (frame.channels == 3) cv::cvtColor(view_of(frame), grey, cv::COLOR_RGB2GRAY);
    levels_ =
        std::max(0, static_cast<int>(std::log2(std::min(grey.rows, grey.cols) / kCoarsestSide)));
    std::vector<cv::Mat> pyramid;
    cv::buildOpticalFlowPyramid(grey, pyramid, {kPatchSide, kPatchSide}, levels_);
    spread_(std::ssize(tracks_), kTracksFollowedTogether, [&](Index first, Index count) {
      follow(grey, pyramid, std::span(tracks_).subspan(first, count));
    });
    std::erase_if(tracks_, [](const Track& track) { return track.is_lost; });
    if (frames_++ % kSeedingInterval == 0 || std::ssize(tracks_) < seeded_count_ / 2) seed(grey);
    pyramid_ = std::move(pyramid);

    std::vector<Sighting> sightings;
    sightings.reserve(tracks_.size());
    for (const Track& track : tracks_) {
      sightings.push_back({track.number, track.position.x, track.position.y});
    }
    return sightings;
  }

 private:
  struct Track {
    int number = 0;
    cv::Point2f position;
    cv::Mat reference;
    int age = 0;
    bool is_lost = false;
  };

  /// Where a whole patch fits.
  static cv::Rect interior(const cv::Mat& image) {
    constexpr int kMargin = kPatchSide / 2 + 1;
    return {kMargin, kMargin, image.cols - 2 * kMargin, image.rows - 2 * kMargin};
  }

  void follow(const cv::Mat& grey, const std::vector<cv::Mat>& pyramid,
              std::span<Track> tracks) const {
    std::vector<cv::Point2f> before;
    before.reserve(tracks.size());
    for (const Track& track : tracks) before.push_back(track.position);
    std::vector<cv::Point2f> after;
    std::vector<cv::Point2f> returned;
    std::vector<uchar> found;
    std::vector<uchar> found_back;
    const cv::Size patch_size(kPatchSide, kPatchSide);
    cv::calcOpticalFlowPyrLK(pyramid_, pyramid, before, after, found, cv::noArray(), patch_size,
                             levels_);
    cv::calcOpticalFlowPyrLK(pyramid, pyramid_, after, returned, found_back, cv::noArray(),
                             patch_size, levels_);
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      Track& track = tracks[i];
      track.is_lost = true;
      if (!found[i] || !found_back[i] || cv::norm(returned[i] - before[i]) > kRoundTripPixels ||
          !cv::Rect2f(interior(grey)).contains(after[i])) {
        continue;
      }
      const cv::Mat patch = normalised_patch(grey, after[i]);
      if (patch.dot(track.reference) < kLeastCorrelation) continue;
      if (++track.age % kReferenceFrames == 0) track.reference = patch;
      track.position = after[i];
      track.is_lost = false;
    }
  }

  void seed(const cv::Mat& grey) {
    const int wanted = corners_ - static_cast<int>(tracks_.size());
    if (wanted <= 0 || interior(grey).empty()) return;
    const double spacing = std::max(
        kLeastSpacing, kSpacingShare * std::sqrt(static_cast<double>(grey.total()) / corners_));
    cv::Mat vacant = cv::Mat::zeros(grey.size(), CV_8U);
    vacant(interior(grey)) = 1;
    for (const Track& track : tracks_) {
      cv::circle(vacant, track.position, cvRound(spacing), 0, cv::FILLED);
    }
    std::vector<cv::Point2f> corners;
    cv::goodFeaturesToTrack(grey, corners, wanted, kCornerQuality, spacing, vacant);
    for (const cv::Point2f& corner : corners) {
      tracks_.push_back({started_++, corner, normalised_patch(grey, corner)});
    }
    seeded_count_ = std::ssize(tracks_);
  }

  int corners_;
  Spread spread_;
  int levels_ = 0;
  int started_ = 0;
  Index frames_ = 0;
  Index seeded_count_ = 0;
  std::vector<cv::Mat> pyramid_;
  std::vector<Track> tracks_;
};

}  // namespace

Tracker make_tracker(int corners, Spread spread) { return CornerTracker(corners, spread); }

}  // namespace lnrsi::media::opencv
