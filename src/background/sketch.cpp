#include "background/sketch.hpp"

#include <algorithm>
#include <cmath>

#include "base/job.hpp"
#include "base/random.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

constexpr double kCellsInSketch = 10000;
constexpr Index kSketchedFrames = 32;
/// Not 0, since a corner may be in none of a few frames.
constexpr float kUnseenWeight = 1e-3F;

LNRSI_VECTORISED void add_levels(const float* levels, Index count, float* sums) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) sums[i] += levels[i];
}

LNRSI_VECTORISED void blur_through(float* cells, Index rows, Index cols, float* across) {
  const Index count = rows * cols;
#pragma omp simd
  for (Index i = 1; i < count - 1; ++i) across[i] = cells[i - 1] + cells[i] + cells[i + 1];
  const Index inwards = cols > 1 ? 1 : 0;
  for (Index first = 0, last = cols - 1; first < count; first += cols, last += cols) {
    across[first] = 2 * cells[first] + cells[first + inwards];
    across[last] = 2 * cells[last] + cells[last - inwards];
  }
  const auto add_rows = [&](Index first, Index end, Index up, Index down) {
#pragma omp simd
    for (Index i = first; i < end; ++i) {
      cells[i] = (across[i - up] + across[i] + across[i + down]) * (1.0F / 9);
    }
  };
  const Index step = rows > 1 ? cols : 0;
  add_rows(0, cols, 0, step);
  add_rows(cols, count - cols, step, step);
  add_rows(count - cols, count, step, 0);
}

Plane covered_cells(const Grid& grid, Shift shift) {
  Plane covered = Plane::Ones(grid.rows, grid.cols);
  const auto in_cells = [&](Index pixels) {
    return pieces_for(std::abs(pixels), grid.side) * (pixels < 0 ? -1 : 1);
  };
  fill_unseen(covered, {in_cells(shift.right), in_cells(shift.down)}, kUnseenWeight);
  return covered.reshaped<Eigen::RowMajor>(1, grid.cells());
}

}  // namespace

Grid grid_for(ImageShape shape) {
  const auto [height, width] = shape;
  const auto side = static_cast<Index>(std::ceil(std::sqrt(height * width / kCellsInSketch)));
  return {side, pieces_for(height, side), pieces_for(width, side)};
}

Plane sketch_frame(const Window& window, Index time) {
  const Grid grid = grid_for(window.shape());
  const int channels = window.channels();
  Plane sketch = Plane::Zero(channels, grid.cells());
  Plane levels(channels, grid.cols * grid.side);
  Plane sums(channels, levels.cols());
  for (Index row = 0; row < grid.rows; ++row) {
    sums.setZero();
    for (Index y = row * grid.side; y < (row + 1) * grid.side; ++y) {
      window.read(time, y, 0, levels.cols(), levels.data(), levels.cols());
      add_levels(levels.data(), levels.size(), sums.data());
    }
    for (int c = 0; c < channels; ++c) {
      float* const out = &sketch(c, row * grid.cols);
      for (Index x = 0; x < grid.side; ++x) {
        const float* const in = &sums(c, x);
        for (Index col = 0; col < grid.cols; ++col) out[col] += in[col * grid.side];
      }
    }
  }
  return sketch / (grid.side * grid.side);
}

Sketches sketch_window(const Window& window) {
  Sketches sketches{grid_for(window.shape())};
  const Index first = window.remembers ? 1 : 0;
  const Index frames = window.size() - first;
  const Index count = std::min<Index>(frames, kSketchedFrames);
  sketches.times.assign(first, 0);
  // One from each of equal spans. Even steps could keep time with a machine, and so freeze it.
  Random random(0);
  for (Index s = 0; s < count; ++s) {
    const Index start = s * frames / count;
    sketches.times.push_back(first + start + random.below((s + 1) * frames / count - start));
  }
  sketches.times[first] = first;
  sketches.times.back() = window.size() - 1;
  sketches.levels.resize(sketches.count());
  sketches.coverage.resize(sketches.count(), sketches.grid.cells());
  parallel_for(sketches.count(), [&](Index s) {
    sketches.levels[s] = sketch_frame(window, sketches.times[s]);
    sketches.coverage.row(s) = covered_cells(sketches.grid, window.shifts[sketches.times[s]]);
  });
  return sketches;
}

void blur_cells(float* cells, Index rows, Index cols) {
  VectorF across(rows * cols);
  blur_through(cells, rows, cols, across.data());
}

}  // namespace lnrsi
