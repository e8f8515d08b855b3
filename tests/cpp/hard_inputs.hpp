#pragma once

#include <cmath>
#include <numbers>

#include "lnrsi/types.hpp"

// Small inputs with known answers, shared by the test programs.
namespace lnrsi::testing {

/// 20 points on a half circle in each of three orthogonal planes. `shift` moves along the circle.
inline Matrix planes(double shift = 0) {
  Matrix points = Matrix::Zero(60, 6);
  for (Index row = 0; row < 60; ++row) {
    const Index plane = row / 20;
    const double angle = std::numbers::pi * (static_cast<double>(row % 20) + shift) / 20;
    points(row, 2 * plane) = std::cos(angle);
    points(row, 2 * plane + 1) = std::sin(angle);
  }
  return points;
}

/// Labels 0, 0, ..., 1, 1, ... for `groups` groups of `size`.
inline Labels block_labels(int groups, int size) {
  Labels labels;
  for (int group = 0; group < groups; ++group) labels.insert(labels.end(), size, group);
  return labels;
}

}  // namespace lnrsi::testing
