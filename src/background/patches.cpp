#include "background/patches.hpp"

#include <algorithm>

#include "base/job.hpp"
#include "base/vectorised.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

/// Patches are alike within their noise, which is at least the first of these, plus a share of
/// their own variance.
constexpr float kPatchNoise = 5e-5F;
constexpr float kTextureTolerance = 0.1F;
/// The noise is this many times the gap that this share of the cells get within at some time, from
/// one sketch to the next.
constexpr float kNoiseGaps = 4;
constexpr double kQuietShare = 0.1;
constexpr Index kBandRows = 16;
constexpr Index kBrightnessStride = 13;

inline float patch_likeness(float gap, float noise, float texture, float other_texture) {
  const float tolerance = noise + kTextureTolerance / 2 * (texture + other_texture);
  const float root = tolerance / (tolerance + gap);
  return root * root;
}

/// The mean and the mean square over the channels, which are `stride` apart, of a - b.
LNRSI_VECTORISED void difference_moments(const float* a, const float* b, Index stride, Index count,
                                         float* means, float* squares) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    const float first = a[i] - b[i];
    const float second = a[stride + i] - b[stride + i];
    const float third = a[2 * stride + i] - b[2 * stride + i];
    means[i] = (first + second + third) * (1.0F / 3);
    squares[i] = (first * first + second * second + third * third) * (1.0F / 3);
  }
}

/// A common factor is free if it is none, or is the `offset` between the two pictures as a whole.
LNRSI_VECTORISED void add_likeness(float noise, float offset, const float* means,
                                   const float* squares, const float* textures,
                                   const float* other_textures, Index count, float* sums,
                                   float* other_sums) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    const float gain = smaller(std::abs(means[i]), std::abs(means[i] - offset));
    const float gap = squares[i] - means[i] * means[i] + kGainWeight * gain * gain;
    const float alike = patch_likeness(gap, noise, textures[i], other_textures[i]);
    sums[i] += alike;
    other_sums[i] += alike;
  }
}

LNRSI_VECTORISED void to_likeness(float noise, const float* textures, const float* other_textures,
                                  Index count, float* gaps) {
#pragma omp simd
  for (Index i = 0; i < count; ++i)
    gaps[i] = patch_likeness(gaps[i], noise, textures[i], other_textures[i]);
}

LNRSI_VECTORISED void add_differences(const float* a, const float* b, Index count, float* sums,
                                      float* squares) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    sums[i] += a[i] - b[i];
    squares[i] += (a[i] - b[i]) * (a[i] - b[i]);
  }
}

Plane patch_variances(const Plane& picture, const Grid& grid) {
  Plane variances = Plane::Zero(1, grid.cells());
  for (const auto channel : picture.rowwise()) {
    Plane means = channel;
    blur_cells(means.data(), grid.rows, grid.cols);
    Plane squares = channel.square();
    blur_cells(squares.data(), grid.rows, grid.cols);
    variances += (squares - means.square()).max(0) / picture.rows();
  }
  return variances;
}

}  // namespace

Patches::Patches(const Sketches& sketches)
    : grid_(sketches.grid), logs_(sketches.count()), textures_(sketches.count(), grid_.cells()) {
  parallel_for(sketches.count(), [&](Index s) {
    logs_[s] = (sketches.levels[s].max(0) / kDarkLevel + 1).log();
    textures_.row(s) = patch_variances(logs_[s], grid_);
  });
  Plane least = Plane::Constant(1, grid_.cells(), 1);
  for (Index s = sketches.count() - 1; s > 0; s -= 2) {
    least = least.min(patch_variances(logs_[s] - logs_[s - 1], grid_));
  }
  auto gaps = least.reshaped();
  noise_ = std::max(kPatchNoise, kNoiseGaps * quantile_in_place(gaps, kQuietShare));
}

Plane Patches::recurrences() const {
  Plane sums = Plane::Zero(textures_.rows(), grid_.cells());
  const Index stride = logs_[0].rows() == 3 ? grid_.cells() : 0;  // Grey is three equal channels.
  VectorF brightness(sums.rows());
  parallel_for(sums.rows(), [&](Index s) {
    brightness[s] = median_of(VectorF(
        logs_[s].reshaped<Eigen::RowMajor>()(Eigen::seq(0, Eigen::last, kBrightnessStride))));
  });
  parallel_blocks(grid_.rows, kBandRows, [&](Index first, Index count) {
    const Index top = std::max<Index>(0, first - 1);
    const Index rows = std::min(grid_.rows, first + count + 1) - top;
    const Index start = first * grid_.cols;
    const Index margin = (first - top) * grid_.cols;
    VectorF means(rows * grid_.cols);
    VectorF squares(means.size());
    for (Index s = 0; s < sums.rows(); ++s) {
      for (Index t = 0; t < s; ++t) {
        difference_moments(&logs_[s](top * grid_.cols), &logs_[t](top * grid_.cols), stride,
                           means.size(), means.data(), squares.data());
        blur_cells(means.data(), rows, grid_.cols);
        blur_cells(squares.data(), rows, grid_.cols);
        add_likeness(noise_, brightness[s] - brightness[t], &means[margin], &squares[margin],
                     &textures_(s, start), &textures_(t, start), count * grid_.cols,
                     &sums(s, start), &sums(t, start));
      }
    }
  });
  return sums;
}

PatchGaps Patches::gaps_from(const std::vector<int>& chosen) const {
  const Index cols = grid_.cols;
  const Index channels = logs_[0].rows();
  const Index sketches = textures_.rows();
  PatchGaps gaps{Plane(sketches, grid_.cells()), Plane(sketches, grid_.cells())};
  parallel_for(grid_.rows, [&](Index row) {
    Plane sums = Plane::Zero(sketches, cols);
    Plane squares = sums;
    Eigen::Array<float, 1, Eigen::Dynamic> counts = sums.row(0);
    VectorF others(cols);
    // Adds the cell that lies at `start` for the patch in column `first`, and so on along the row.
    const auto add_cells = [&](Index start, Index first, Index count) {
      counts.segment(first, count) += channels;
      for (Index c = 0; c < channels && count > 0; ++c) {
        for (Index i = 0; i < count; ++i)
          others[i] = logs_[chosen[row * cols + first + i]](c, start + i);
        for (Index s = 0; s < sketches; ++s) {
          add_differences(&logs_[s](c, start), others.data(), count, &sums(s, first),
                          &squares(s, first));
        }
      }
    };
    for (Index y = std::max<Index>(0, row - 1); y < std::min(grid_.rows, row + 2); ++y) {
      add_cells(y * cols, 1, cols - 1);
      add_cells(y * cols, 0, cols);
      add_cells(y * cols + 1, 0, cols - 1);
    }
    sums = (sums.rowwise() / counts).square();
    gaps.gain.middleCols(row * cols, cols) = sums;
    gaps.shape.middleCols(row * cols, cols) = (squares.rowwise() / counts - sums).max(0);
  });
  return gaps;
}

Plane Patches::likeness(Plane gaps, const std::vector<int>& chosen) const {
  const Plane others = textures_of(chosen);
  parallel_for(gaps.rows(), [&](Index s) {
    to_likeness(noise_, &textures_(s, 0), others.data(), grid_.cells(), &gaps(s, 0));
  });
  return gaps;
}

Plane Patches::textures_of(const std::vector<int>& chosen) const {
  Plane textures(1, grid_.cells());
  for (Index cell = 0; cell < grid_.cells(); ++cell) textures(cell) = textures_(chosen[cell], cell);
  return textures;
}

}  // namespace lnrsi
