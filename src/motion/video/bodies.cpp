#include "motion/video/bodies.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>

#include "base/job.hpp"
#include "motion/video/joined_sets.hpp"
#include "motion/video/tally.hpp"

namespace lnrsi {
namespace {

/// Velocities are alike within this share of the faster, or this many pixels a frame.
constexpr float kLikeVelocities = 0.25F;
/// The share of a part that may lie over half the object's side away from the rest.
constexpr float kMostApartShare = 0.25F;
/// How far a part may travel along the rest, in sides.
constexpr float kFurthestSlide = 0.75F;
/// Bodies whose links weigh less than this for each cell of the smaller have nothing in common.
constexpr float kLeastTie = 0.01F;

float unlikeness(const Place& a, const Place& b) {
  return (a - b).norm() / (kLikeVelocities * (1 + std::max(a.norm(), b.norm())));
}

Patch patch_of(const View& view, Index cell) {
  const Place corner = Place::Constant(kCellSide / 2.0F);
  return {1,
          {view.cells.place(cell) - corner, view.cells.place(cell) + corner},
          view.velocities.row(cell),
          view.cells.colours.row(cell).head<4>()};
}

/// Grows patches of one velocity across the smallest steps first. Comparing their means keeps a
/// blurred outline from joining two objects.
std::vector<Body> patches_in(const View& view, Index offset, bool is_settled) {
  const Index count = view.cells.count();
  const auto moves = [&](Index cell) {
    return is_settled ? view.objects[cell] != 0 : view.moving[cell] > 0.5F;
  };
  std::vector<std::tuple<float, Index, Index>> steps;
  for_each_entry(view.cells.borders, [&](Index a, Index b, float) {
    if (!moves(a) || !moves(b) || (is_settled && view.objects[a] != view.objects[b])) return;
    steps.emplace_back((view.velocities.row(a) - view.velocities.row(b)).norm(), a, b);
  });
  std::ranges::sort(steps);
  std::vector<Patch> patches;
  patches.reserve(count);
  for (Index cell = 0; cell < count; ++cell) patches.push_back(patch_of(view, cell));
  JoinedSets sets(count);
  for (const auto& [step, one, other] : steps) {
    const Index a = sets.root(one);
    const Index b = sets.root(other);
    if (a == b || unlikeness(patches[a].velocity, patches[b].velocity) > 1) continue;
    patches[a].add(patches[b]);
    sets.join(a, b);
  }
  std::map<Index, Body> by_root;
  for (Index cell = 0; cell < count; ++cell) {
    if (moves(cell)) by_root[sets.root(cell)].nodes.push_back(offset + cell);
  }
  std::vector<Body> bodies;
  for (auto& [root, body] : by_root) {
    body.patches[view.index] = patches[root];
    body.number = is_settled ? view.objects[root] : 0;
    bodies.push_back(std::move(body));
  }
  return bodies;
}

/// The parts of one object stay near each other, and none slides past another.
bool are_two_objects(const Body& small, const Body& large) {
  if (small.number != 0 && large.number != 0) return small.number != large.number;
  float cells_apart = 0;
  float side = 0;
  Place slide = Place::Zero();
  float frames = 0;
  float frames_at_odds = 0;
  for (const auto& [frame, patch] : small.patches) {
    const auto beside = large.patches.find(frame);
    if (beside == large.patches.end()) continue;
    const Patch& other = beside->second;
    const auto [smaller, larger] = std::minmax({patch.side(), other.side()});
    if (patch.bounds.exteriorDistance(other.bounds) > larger / 2)
      cells_apart += std::min(patch.cells, other.cells);
    slide += patch.velocity - other.velocity;
    side = std::max(side, larger);
    ++frames;
    if (2 * smaller > larger && unlikeness(patch.velocity, other.velocity) > 1) ++frames_at_odds;
  }
  // A limb is small beside its body, and often keeps pace with it.
  const float allowed =
      frames_at_odds > (1 - kMostApartShare) * frames ? kFurthestSlide / 3 : kFurthestSlide;
  return cells_apart > kMostApartShare * small.nodes.size() || slide.norm() > allowed * side;
}

/// Average linkage over the window's graph.
class Agglomeration {
 public:
  Agglomeration(std::vector<Body> bodies, const Graph& links)
      : bodies_(std::move(bodies)), ties_(bodies_.size()) {
    std::vector<int> body_of(links.rows(), -1);
    for (int body = 0; body < std::ssize(bodies_); ++body) {
      for (const Index node : bodies_[body].nodes) body_of[node] = body;
    }
    parallel_each(std::ssize(bodies_), 64, [&](Index body) {
      for (const Index node : bodies_[body].nodes) {
        for (Graph::InnerIterator link(links, node); link; ++link) {
          const int other = body_of[link.index()];
          if (other >= 0 && other != body) ties_[body][other].weight += link.value();
        }
      }
      for (auto& [other, tie] : ties_[body]) {
        const float unlike = unlikeness(bodies_[body].patches.begin()->second.velocity,
                                        bodies_[other].patches.begin()->second.velocity);
        tie.in_step = tie.weight / (1 + unlike * unlike * unlike * unlike);
      }
    });
  }

  std::vector<Body> run() && {
    std::map<int, int> numbered;
    for (int body = 0; body < std::ssize(bodies_); ++body) {
      if (bodies_[body].number == 0) continue;
      const int earlier = numbered.try_emplace(bodies_[body].number, body).first->second;
      if (earlier != body) join(earlier, body);
    }
    for (int body = 0; body < std::ssize(bodies_); ++body) {
      for (const auto& tie : ties_[body]) {
        if (body < tie.first) queue_.emplace(priority(body, tie.first), body, tie.first);
      }
    }
    while (!queue_.empty()) {
      auto [queued, a, b] = queue_.top();
      queue_.pop();
      if (!ties_[a].contains(b)) continue;
      if (const float now = priority(a, b); now < queued) {
        queue_.emplace(now, a, b);
        continue;
      }
      if (bodies_[a].nodes.size() < bodies_[b].nodes.size()) std::swap(a, b);
      if (ties_[a][b].weight < kLeastTie * bodies_[b].nodes.size() ||
          are_two_objects(bodies_[b], bodies_[a]))
        continue;
      for (const int other : join(a, b)) queue_.emplace(priority(a, other), a, other);
    }
    std::erase_if(bodies_, [](const Body& body) { return body.nodes.empty(); });
    return std::move(bodies_);
  }

 private:
  struct Tie {
    float weight = 0;
    float in_step = 0;  ///< The part of it between patches that move alike.
  };

  /// Large bodies that move in step come first, so that scraps cannot bridge two of them.
  [[nodiscard]] float priority(int a, int b) const {
    return ties_[a].at(b).in_step / std::sqrt(static_cast<float>(std::min(
                                        bodies_[a].nodes.size(), bodies_[b].nodes.size())));
  }

  /// Returns the bodies whose tie to `kept` has grown.
  std::vector<int> join(int kept, int gone) {
    Body& body = bodies_[kept];
    const Body part = std::exchange(bodies_[gone], {});
    for (const auto& [frame, patch] : part.patches) body.patches[frame].add(patch);
    body.nodes.insert(body.nodes.end(), part.nodes.begin(), part.nodes.end());
    body.number = std::max(body.number, part.number);
    std::vector<int> grown;
    for (const auto& [other, tie] : std::exchange(ties_[gone], {})) {
      ties_[other].erase(gone);
      if (other == kept) continue;
      Tie& sum = ties_[kept][other];
      ties_[other][kept] = sum = {sum.weight + tie.weight, sum.in_step + tie.in_step};
      grown.push_back(other);
    }
    return grown;
  }

  std::vector<Body> bodies_;
  std::vector<std::map<int, Tie>> ties_;
  std::priority_queue<std::tuple<float, int, int>> queue_;
};

}  // namespace

void Patch::add(const Patch& other) {
  cells += other.cells;
  bounds.extend(other.bounds);
  velocity += (other.velocity - velocity) * other.cells / cells;
  colour += (other.colour - colour) * other.cells / cells;
}

float Patch::side() const { return kCellSide * std::sqrt(cells); }

std::vector<Body> find_bodies(const Window& window, const Graph& links, Index first) {
  std::vector<std::vector<Body>> by_view(window.size());
  parallel_for(std::ssize(window), [&](Index t) {
    by_view[t] = patches_in(*window[t], t * window[t]->cells.count(), t < first);
  });
  std::vector<Body> patches;
  for (std::vector<Body>& some : by_view) std::ranges::move(some, std::back_inserter(patches));
  return Agglomeration(std::move(patches), links).run();
}

}  // namespace lnrsi
