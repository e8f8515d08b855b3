#include "search/byte_screen.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "linalg/products.hpp"

namespace lnrsi {
namespace {

constexpr float kLargestByte = std::numeric_limits<std::int8_t>::max();
constexpr float kLargestScore = std::numeric_limits<ByteScore>::max();
/// Past this error in a unit point, reached near 300 coordinates, bytes rule out too few points.
constexpr float kMostByteError = 0.03F;
/// Looking again at a point costs about this many of float's products.
constexpr Index kDoubtfulOneIn = 8;
/// Directions of one call are alike, so bytes are given up once they have mostly failed.
constexpr Index kMostExcessFailures = 2 * kByteRows;
constexpr Index kRoundedPoints = 1024;

/// Adding and taking away a large number rounds to a whole one, in any instruction set.
template <typename Values>
auto rounded(const Values& values) {
  constexpr float kNoFraction = 0x1.8p23F;
  return (values.array() + kNoFraction) - kNoFraction;
}

}  // namespace

/// The scores of a few directions against every point.
class ByteScreen::Batch {
 public:
  explicit Batch(const ByteScreen& screen)
      : screen_(screen),
        values_(Eigen::Array2Xf::Zero(2, screen.pairs_)),
        whole_(2, screen.pairs_),
        pairs_(RowMatrix<std::uint32_t>::Zero(screen.pairs_, kByteRows)),
        scores_(kByteRows, screen.folds_ * kFoldPoints),
        peaks_(kByteRows, screen.folds_ * kFoldWidth),
        listed_(scores_.cols() + 1) {}

  void score(const ConstRef<float>& directions, std::span<const SteepestQuery> queries) {
    const ByteKernels& kernels = *screen_.kernels_;
    for (Index row = 0; row < directions.rows(); ++row) {
      set_direction(row, directions.row(row).data());
    }
    kernels.multiply({screen_.panels_.data(), screen_.folds_, screen_.pairs_, pairs_.data(),
                      starts_, scores_.data(), peaks_.data()},
                     directions.rows());
    for (Index row = 0; row < directions.rows(); ++row) {
      if (queries[row].point >= 0) exclude(row, queries[row].point);
      for (const int point : queries[row].partners) exclude(row, point);
      leaders_[row] = best_under(row, kernels.highest_peak(&peaks_(row, 0), screen_.folds_));
      prefetch_row(screen_.points_, std::min(leaders_[row], screen_.points_.rows() - 1));
    }
  }

  [[nodiscard]] Answer answer(Index row, MatrixF::ConstRowXpr direction,
                              const SteepestQuery& query) {
    const int least = least_score(row, direction, query);
    if (least < 1) return std::nullopt;
    const Index size =
        screen_.kernels_->list_reaching(&scores_(row, 0), &peaks_(row, 0), screen_.folds_,
                                        static_cast<ByteScore>(least), listed_.data());
    if (size * kDoubtfulOneIn > screen_.points_.rows()) return std::nullopt;
    return std::vector(listed_.data(), listed_.data() + size);
  }

 private:
  void set_direction(Index row, const float* direction) {
    std::copy_n(direction, screen_.points_.cols(), values_.data());
    // Neither a whole score nor the sum of two products may overflow, whatever rounding adds.
    const float scale = std::min(
        (kLargestScore - 1) / screen_.longest_ - std::sqrt(static_cast<float>(values_.size())) / 2,
        kLargestByte / values_.abs().colwise().sum().maxCoeff());
    values_ *= scale;
    whole_ = rounded(values_);
    for (Index pair = 0; pair < pairs_.rows(); ++pair) {
      pairs_(pair, row) =
          byte_pair(static_cast<int>(whole_(0, pair)), static_cast<int>(whole_(1, pair)));
    }
    starts_[row] = static_cast<ByteScore>(-kByteZero * static_cast<int>(whole_.sum()));
    units_[row] = scale * screen_.scale_;
    // Cauchy and Schwarz bound the effect of both roundings. The last term covers float's own.
    doubts_[row] =
        (whole_ - values_).matrix().norm() * screen_.longest_ + scale * screen_.worst_error_ + 3;
  }

  /// What the points that a query asks for score at least.
  [[nodiscard]] int least_score(Index row, MatrixF::ConstRowXpr direction,
                                const SteepestQuery& query) const {
    const int top = scores_(row, leaders_[row]);
    if (top == 0) return 0;
    const auto least_with = [&](double product) {
      return static_cast<int>(
          std::min<double>(product * units_[row] - doubts_[row], kLargestScore));
    };
    const int floor = least_with(query.floor);
    if (query.count > 1 && !query.roughly) {
      const int level = level_reached_by(row, query.count, 1, top);
      return std::max(floor, least_with((level - doubts_[row]) / units_[row]));
    }
    const int rival = least_with(std::abs(direction.dot(screen_.points_.row(leaders_[row]))));
    if (query.count == 1 || rival <= std::max(0, floor)) return std::max(floor, rival);
    return level_reached_by(row, query.count, std::max(1, floor), rival);
  }

  /// A level between low and high that `wanted` peaks reach, and not many more; or else low.
  [[nodiscard]] int level_reached_by(Index row, Index wanted, int low, int high) const {
    const auto enough_reach = [&](int level) {
      return screen_.kernels_->count_reaching(&peaks_(row, 0), screen_.folds_,
                                              static_cast<ByteScore>(level)) >= wanted;
    };
    if (!enough_reach(low)) return low;
    while (high - low > 1 + doubts_[row] / 4) {
      const int middle = (low + high) / 2;
      (enough_reach(middle) ? low : high) = middle;
    }
    return low;
  }

  void exclude(Index row, Index point) {
    scores_(row, point) = 0;
    const Index peak = point / kFoldPoints * kFoldWidth + point % kFoldWidth;
    peaks_(row, peak) = scores_(row, best_under(row, peak));
  }

  [[nodiscard]] Index best_under(Index row, Index peak) const {
    Index best = point_under(peak, 0);
    for (Index depth = 1; depth < kFoldDepth; ++depth) {
      const Index point = point_under(peak, depth);
      best = scores_(row, point) > scores_(row, best) ? point : best;
    }
    return best;
  }

  const ByteScreen& screen_;
  Eigen::Array2Xf values_;
  Eigen::Array2Xf whole_;
  RowMatrix<std::uint32_t> pairs_;
  /// For each direction: what cancels the points' shift by kByteZero, the score of a product of 1,
  /// and how far a score may be from its true value.
  ByteScore starts_[kByteRows] = {};
  float units_[kByteRows] = {};
  float doubts_[kByteRows] = {};
  Index leaders_[kByteRows] = {};  ///< The points with the highest scores.
  RowMatrix<ByteScore> scores_;
  RowMatrix<ByteScore> peaks_;
  Eigen::VectorXi listed_;
};

ByteScreen::ByteScreen(const RowsView& points)
    : points_(points),
      pairs_((points.cols() + 1) / 2),
      folds_(pieces_for(points.rows(), kFoldPoints)) {
  const float largest = points.cwiseAbs().maxCoeff();
  if (kernels_ == nullptr || largest == 0) return;
  // Points and directions share the range of a score equally.
  scale_ = std::min(std::sqrt(kLargestScore), kLargestByte / largest);
  panels_.setConstant(folds_ * kFoldPoints / kBytePanel, 2 * pairs_ * kBytePanel, kByteZero);
  VectorF lengths(points.rows());
  VectorF errors(points.rows());
  parallel_blocks(points.rows(), kRoundedPoints, [&](Index first, Index count) {
    Eigen::RowVectorXf whole(points.cols());
    for (Index i = first; i < first + count; ++i) {
      whole = rounded(scale_ * points.row(i));
      lengths[i] = whole.norm();
      errors[i] = (whole - scale_ * points.row(i)).norm();
      std::uint8_t* const bytes = &panels_(i / kBytePanel, 2 * (i % kBytePanel));
      for (std::size_t j = 0, size = whole.size(); j < size; ++j) {
        bytes[j / 2 * 2 * kBytePanel + j % 2] = static_cast<std::uint8_t>(whole[j] + kByteZero);
      }
    }
  });
  longest_ = lengths.maxCoeff();
  worst_error_ = errors.maxCoeff();
  if (worst_error_ > kMostByteError * scale_) panels_.resize(0, 0);
}

std::vector<ByteScreen::Answer> ByteScreen::steepest(const MatrixF& directions,
                                                     std::span<const SteepestQuery> queries) const {
  std::vector<Answer> answers(queries.size());
  if (panels_.size() == 0) return answers;
  Batch batch(*this);
  Index excess_failures = 0;
  for (Index first = 0; first < directions.rows() && excess_failures < kMostExcessFailures;
       first += kByteRows) {
    const Index count = std::min(kByteRows, directions.rows() - first);
    batch.score(directions.middleRows(first, count), queries.subspan(first));
    for (Index i = first; i < first + count; ++i) {
      answers[i] = batch.answer(i - first, directions.row(i), queries[i]);
      excess_failures += answers[i] ? -1 : 1;
    }
  }
  return answers;
}

}  // namespace lnrsi
