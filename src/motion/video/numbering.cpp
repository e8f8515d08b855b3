#include "motion/video/numbering.hpp"

#include <algorithm>
#include <limits>

namespace lnrsi {
namespace {

/// Fewer frames, or fewer cells in all of them, are a flicker of the flow and no object.
constexpr Index kLeastObjectFrames = 4;
constexpr Index kLeastObjectCells = 24;
/// The most by which the mean colour of an object changes while it is hidden.
constexpr float kHiddenColourChange = 15;
constexpr Index kLongestHidden = 100;

/// The first or last frame in which a body has at least half of its greatest size.
template <typename Iterator>
auto first_in_full(const Iterator& first, const Iterator& last) {
  float most = 0;
  for (Iterator at = first; at != last; ++at) most = std::max(most, at->second.cells);
  return *std::find_if(first, last,
                       [&](const auto& seen) { return 2 * seen.second.cells >= most; });
}

}  // namespace

int Numbering::start_shot() {
  traces_.clear();
  if (k_) issued_ = 0;
  if (shots_++ > 0 && !k_) background_ = fresh_number();
  return background_;
}

int Numbering::fresh_number() {
  if (++issued_ <= kMostNumbers) return static_cast<int>(issued_);
  // The next number in turn that has been out of use the longest.
  const auto last_use = [&](int number) {
    if (number == background_) return std::numeric_limits<Index>::max();
    return traces_.contains(number) ? traces_.at(number).last_frame : -1;
  };
  int best = 1 + static_cast<int>((issued_ - 1) % kMostNumbers);
  for (int number = 1; number <= kMostNumbers; ++number) {
    if (last_use(number) < last_use(best)) best = number;
  }
  return best;
}

int Numbering::number_for(const Body& body) {
  const auto [frame, patch] = first_in_full(body.patches.begin(), body.patches.end());
  const bool is_full = k_ && issued_ >= *k_ - 1;
  int best = 0;
  float least = is_full ? std::numeric_limits<float>::infinity() : 1;
  for (const auto& [number, trace] : traces_) {
    // An object that was hidden comes out where it was heading, and looks as it did.
    const Index hidden = frame - trace.frame;
    const Place travel = hidden * trace.patch.velocity;
    const float astray = (trace.patch.bounds.center() + travel - patch.bounds.center()).norm();
    const float unlike =
        std::max(astray / (std::max(patch.side(), trace.patch.side()) + travel.norm() / 2),
                 (patch.colour - trace.patch.colour).matrix().norm() / kHiddenColourChange);
    const bool was_gone = trace.last_frame < frame && hidden <= kLongestHidden;
    if (unlike >= least || !(was_gone || is_full)) continue;
    least = unlike;
    best = number;
  }
  if (best != 0 || is_full) return best;
  objects_ = k_ ? std::max(objects_, issued_ + 1) : objects_ + 1;
  return fresh_number();
}

void Numbering::remember(const Body& body) {
  const auto [frame, patch] = first_in_full(body.patches.rbegin(), body.patches.rend());
  Trace& trace = traces_[body.number];
  trace = {frame, patch, std::max(trace.last_frame, body.patches.rbegin()->first)};
}

void Numbering::number(const Window& window, std::vector<Body> bodies, Index first, Index end) {
  const Index count = window[0]->cells.count();
  std::ranges::stable_sort(bodies, {}, [](const Body& body) {
    return std::tuple(body.number == 0, body.patches.begin()->first, -std::ssize(body.nodes));
  });
  for (Index t = first; t < std::ssize(window); ++t) window[t]->objects.assign(count, 0);
  for (Body& body : bodies) {
    const bool is_object =
        std::ssize(body.patches) >= std::min<Index>(kLeastObjectFrames, std::ssize(window)) &&
        std::ssize(body.nodes) >= kLeastObjectCells;
    if (body.number == 0 && is_object && body.patches.begin()->first <= window[end - 1]->index) {
      body.number = number_for(body);
    }
    if (body.number != 0) remember(body);
    for (const Index node : body.nodes) {
      if (node / count < first) continue;
      View& view = *window[node / count];
      view.objects[node % count] = body.number;
      if (body.number == 0 && node / count < end) view.moving[node % count] = 0;
    }
  }
}

}  // namespace lnrsi
