#pragma once

#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// Finds the principal directions that are mostly one point's own. They tell nothing of the other
/// points, and a model that held them would give that point away.
class OwnDirections {
 public:
  explicit OwnDirections(Index count) : most_(Squares::Zero(count)), total_(Squares::Zero(count)) {}
  /// From the coordinates of all the points.
  explicit OwnDirections(const MatrixF& coordinates) : OwnDirections(coordinates.cols()) {
    for (const auto point : coordinates.rowwise()) add(point);
  }

  template <typename Row>
  void add(const Row& coordinates) {
    const auto squares = coordinates.template cast<double>().array().square();
    most_ = most_.max(squares);
    total_ += squares;
  }

  [[nodiscard]] std::vector<Index> listed() const {
    std::vector<Index> own;
    for (Index j = 0; j < most_.size(); ++j) {
      if (2 * most_[j] > total_[j]) own.push_back(j);
    }
    return own;
  }

 private:
  using Squares = Eigen::Array<double, 1, Eigen::Dynamic>;
  Squares most_;
  Squares total_;
};

}  // namespace lnrsi
