#pragma once

#include <vector>

#include "base/random.hpp"
#include "lnrsi/types.hpp"

// Random points on independent subspaces, made without the library's generators.
namespace lnrsi::testing {

struct Sample {
  Matrix points;
  Labels labels;
};

/// Unit points on subspaces of the given dimensions and sizes. `noise` is a share of their length.
inline Sample subspace_sample(const std::vector<int>& dimensions, const std::vector<int>& sizes,
                              Index features, double noise, Random& random) {
  Sample sample{Matrix(0, features), {}};
  for (std::size_t group = 0; group < sizes.size(); ++group) {
    const Matrix weights = random.normal_matrix(sizes[group], dimensions[group]);
    const Matrix points = weights * random.normal_matrix(dimensions[group], features);
    sample.labels.insert(sample.labels.end(), sizes[group], static_cast<int>(group));
    sample.points.conservativeResize(std::ssize(sample.labels), features);
    sample.points.bottomRows(sizes[group]) = points.rowwise().normalized();
  }
  sample.points +=
      noise * random.normal_matrix(sample.points.rows(), features).rowwise().normalized();
  return sample;
}

/// The share of a matrix's absolute weight that joins points with different labels.
inline double share_between_groups(const Matrix& weights, const Labels& labels) {
  double between = 0;
  for (Index i = 0; i < weights.size(); ++i) {
    if (labels[i / weights.cols()] != labels[i % weights.cols()]) {
      between += std::abs(weights.data()[i]);
    }
  }
  return between / weights.cwiseAbs().sum();
}

}  // namespace lnrsi::testing
