#include "background/views.hpp"

#include <algorithm>
#include <limits>

#include "background/pixel_fit.hpp"
#include "base/job.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

constexpr Index kCellsPerTask = 8 * kFitTile;
constexpr int kViewRounds = 3;
constexpr Index kFewSketches = 8;
/// Added to every mean square, in levels, as compression can make a still place perfectly calm.
constexpr float kLeastEnergy = 2;
/// A view may stray this many times the usual mean square.
constexpr float kViewWidth = 3;
/// A place that is never this still may be swaying, and then strays by about its own texture. That
/// is allowed for, up to this many times its unrest.
constexpr float kStillEnergy = 10;
constexpr float kWidestSway = 20;
constexpr float kInfinite = std::numeric_limits<float>::infinity();

void fit_backgrounds(const Sketches& sketches, const Lighting& lighting, Views& views) {
  const int channels = sketches.levels[0].rows();
  parallel_blocks(sketches.grid.cells(), kCellsPerTask, [&](Index first, Index total) {
    PixelFit fit(lighting, sketches.times, channels);
    fit.samples.setZero();
    fit.weights.setOnes();
    for (Index start = first; start < first + total; start += kFitTile) {
      const Index count = std::min<Index>(kFitTile, first + total - start);
      const auto each_run = [&](const auto& visit) {
        for (Index s = 0; s < sketches.count(); ++s) {
          for (int c = 0; c < channels; ++c) visit(s, c);
        }
      };
      fit.weights.leftCols(count) = views.weights.middleCols(start, count);
      each_run([&](Index s, int c) {
        std::copy_n(&sketches.levels[s](c, start), count, &fit.samples(s, c * kFitTile));
      });
      fit.solve();
      each_run([&](Index s, int c) {
        std::copy_n(&fit.fitted(s, c * kFitTile), count, &views.backgrounds[s](c, start));
      });
    }
  });
}

/// Sketches x cells: the mean squared residual around each cell.
void find_energies(const Sketches& sketches, const Views& views, Plane& energies) {
  parallel_for(sketches.count(), [&](Index s) {
    const Plane& levels = sketches.levels[s];
    energies.row(s).setConstant(kLeastEnergy);
    for (Index c = 0; c < levels.rows(); ++c) {
      energies.row(s) +=
          (levels.row(c) - views.backgrounds[s].row(c)).square() * (1.0F / levels.rows());
    }
    blur_cells(&energies(s, 0), sketches.grid.rows, sketches.grid.cols);
  });
}

/// Each cell's third lowest energy, or an earlier one if there are few. The very lowest may be that
/// of the sketch which was elected.
Plane low_energies(const Plane& energies) {
  const Index place = energies.rows() > 2 * kFewSketches ? 3 : 2;
  Plane lowest = Plane::Constant(place, energies.cols(), kInfinite);
  Plane next;
  Plane passed;
  for (const auto energy : energies.rowwise()) {
    next = energy;
    for (auto kept : lowest.rowwise()) {
      passed = next.max(kept);
      kept = next.min(kept);
      next.swap(passed);
    }
  }
  Plane low = lowest.bottomRows(1);
  if (energies.rows() > kFewSketches) return low;
  // So few cannot tell a restless place from a busy one, and busy ones are commoner.
  return low.min(kFewSketches * median_of(std::vector<float>(low.data(), low.data() + low.size())));
}

Plane weighted_means(const Plane& values, const Plane& weights) {
  Plane sums = Plane::Zero(1, values.cols());
  Plane totals = Plane::Constant(1, values.cols(), std::numeric_limits<float>::min());
  for (Index s = 0; s < values.rows(); ++s) {
    sums += weights.row(s) * values.row(s);
    totals += weights.row(s);
  }
  return sums / totals;
}

}  // namespace

Views find_views(const Sketches& sketches, const Election& election, const Lighting& lighting,
                 const Plane& memory) {
  Views views{election.likeness, sketches.levels};
  Plane energies(views.weights.rows(), views.weights.cols());
  // The first round only sheds what was like the background in all but brightness. After it the
  // usual energy grows, where the energies run on without a gap.
  Plane usual;
  for (int round = 0; round < kViewRounds; ++round) {
    fit_backgrounds(sketches, lighting, views);
    find_energies(sketches, views, energies);
    usual = low_energies(energies);
    if (memory.size() > 0) usual = usual.min(memory);
    if (round > 0) usual = usual.max(weighted_means(energies, views.weights));
    const Plane sway =
        election.textures.min((round > 0 ? kWidestSway : 0) * (usual - kStillEnergy).max(0));
    const Plane sharpness = (kViewWidth * (usual + sway)).inverse();
    parallel_for(sketches.count(), [&](Index s) {
      views.weights.row(s) = (1 + (energies.row(s) * sharpness).square()).square().inverse() *
                             sketches.coverage.row(s);
    });
  }
  views.weights = views.weights.max(election.blinking);
  views.memory = usual;
  if (memory.size() > 0) {
    const Plane seen = views.weights.bottomRows(sketches.count() - 1).colwise().sum();
    views.memory = (2 * seen > views.weights.row(0)).select(usual, kInfinite);
  }
  return views;
}

}  // namespace lnrsi
