#include "solvers/pool_coder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "linalg/listed_products.hpp"

namespace lnrsi {
namespace {

/// The program gains this many points at a time, or half its own size if that is more.
constexpr Index kLeastNewcomers = 6;
/// Of equally good points the first is taken, so that the points on one line share a partner.
constexpr double kOrderPreference = 1e-10;
constexpr int kProgramStepsPerPoint = 20;

/// The slope's size as a float, then the inverted point and sign: the greatest key joins first.
std::uint64_t newcomer_key(std::uint32_t point, double slope) {
  const auto size = std::bit_cast<std::uint32_t>(static_cast<float>(std::abs(slope)));
  return std::uint64_t{size} << 32U | ~(2 * point + (slope < 0 ? 1U : 0U));
}

}  // namespace

/// Lists the pool's points whose slopes exceed the l1 weight, and returns the steepest slope.
double PoolCoder::find_newcomers(const double* residual, double offset) {
  const ElasticNetOptions& options = problem_.options;
  listed_products(residual, problem_.points, pool_, products_.data());
  const double limit = options.l1_ratio * (1 + options.tolerance);
  const double fit = options.fit;
  double steepest = 0;
  Index count = 0;
  for (std::size_t i = 0; i < pool_.size(); ++i) {
    const double slope = fit * products_[i] + offset;
    steepest = std::max(steepest, std::abs(slope));
    newcomers_[count] = newcomer_key(pool_[i], slope);
    count += std::abs(slope) > limit ? 1 : 0;
  }
  newcomer_count_ = count;
  return steepest;
}

void PoolCoder::admit_steepest_newcomers() {
  const Index count =
      std::min(newcomer_count_, std::max(kLeastNewcomers, std::ssize(members_) / 2));
  std::uint64_t* const keys = newcomers_.data();
  for (Index done = 0; done < count; ++done) {
    // A bubble sort's pass has no branch to mispredict.
    std::uint64_t best = keys[done];
    for (Index i = done + 1; i < newcomer_count_; ++i) {
      const std::uint64_t key = keys[i];
      keys[i] = std::min(key, best);
      best = std::max(key, best);
    }
    const auto member = static_cast<int>(~static_cast<std::uint32_t>(best) >> 1U);
    *std::ranges::find(pool_, member) = pool_.back();
    pool_.pop_back();
    admit(member, (best & 1U) != 0 ? 1 : -1);
  }
}

void PoolCoder::admit(int member, double sign) {
  const ElasticNetOptions& options = problem_.options;
  const Index last = program_.add_variable();
  members_.push_back(member);
  signs_.push_back(sign);
  // The coded point comes last, for the gain.
  members_.push_back(static_cast<int>(point_));
  listed_products(&problem_.points.coeffRef(member, 0), problem_.points, members_,
                  products_.data());
  members_.pop_back();
  for (Index a = 0; a <= last; ++a) {
    program_.hessian(a, last) = program_.hessian(last, a) =
        sign * signs_[a] * (options.fit * products_[a] + problem_.stiffness);
  }
  program_.hessian(last, last) += problem_.ridge;
  program_.gain[last] =
      sign * (options.fit * products_[last + 1] + problem_.stiffness + shift_) -
      options.l1_ratio * (1 + kOrderPreference * static_cast<double>(admitted_++));
}

/// Solves the program, and returns the members that it does not use to the pool.
/// False unless it moved to an optimum.
bool PoolCoder::solve(double* residual) {
  const ElasticNetOptions& options = problem_.options;
  const Matrix& points = problem_.points;
  const double slack = options.l1_ratio * options.tolerance / 2;
  const auto outcome =
      program_.resume(slack, kProgramStepsPerPoint * static_cast<int>(members_.size()));
  const std::vector<int>& kept = program_.drop_unused();
  for (std::size_t a = 0; a < kept.size(); ++a) {
    std::swap(members_[a], members_[kept[a]]);
    signs_[a] = signs_[kept[a]];
  }
  pool_.insert(pool_.end(), members_.begin() + std::ssize(kept), members_.end());
  members_.resize(kept.size());
  signs_.resize(kept.size());
  std::copy_n(&points.coeffRef(point_, 0), points.cols(), residual);
  weights_.resize(kept.size());
  for (Index a = 0; a < std::ssize(kept); ++a) weights_[a] = signs_[a] * program_.solution()[a];
  subtract_listed(weights_.data(), points, members_, residual);
  sum_error_ = options.affine ? 1 - std::reduce(weights_.begin(), weights_.end()) : 0;
  return outcome.steps > 0 && outcome.violation <= slack;
}

bool PoolCoder::improve(Index point, std::span<const int> pool, SparseCode& code,
                        double* residual) {
  const ElasticNetOptions& options = problem_.options;
  const std::size_t room = pool.size() + code.support.size() + 1;
  products_.resize(std::max(room, products_.size()));
  newcomers_.resize(products_.size());
  pool_.assign(pool.begin(), pool.end());
  const double steepest = find_newcomers(residual, problem_.offset_of(code));
  code.violation = std::max(0.0, steepest / options.l1_ratio - 1);
  const bool sums_up = std::abs(code.sum_error) <= options.tolerance;
  if (newcomer_count_ == 0 && (sums_up || code.support.empty())) return false;
  if (code.rounds == options.max_iterations) return false;

  prefetch_rows(problem_.points, code.support);
  point_ = point;
  shift_ = code.shift;
  admitted_ = 0;
  members_.clear();
  signs_.clear();
  program_.clear();
  for (std::size_t a = 0; a < code.support.size(); ++a) {
    admit(code.support[a], std::copysign(1.0, code.weights[a]));
  }
  program_.free_all();
  // Rounding can make points take turns for ever, so their admissions are counted.
  const Index most_admitted = 4 * static_cast<Index>(room);
  do {
    admit_steepest_newcomers();
    if (!solve(residual)) break;
    find_newcomers(residual, shift_ + problem_.stiffness * sum_error_);
  } while (newcomer_count_ > 0 && admitted_ < most_admitted);

  const auto z = program_.solution();
  code.support = members_;
  code.weights = weights_;
  code.sum_error = sum_error_;
  code.shift += problem_.stiffness * sum_error_;
  code.objective = options.l1_ratio * z.sum() + (1 - options.l1_ratio) / 2 * z.squaredNorm() +
                   options.fit / 2 * Vector::Map(residual, problem_.points.cols()).squaredNorm();
  ++code.rounds;
  return true;
}

}  // namespace lnrsi
