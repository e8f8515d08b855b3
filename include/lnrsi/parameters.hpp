#pragma once

#include <optional>
#include <string_view>

namespace lnrsi {

/// The low-rank term R(Z): the paper's nuclear norm, or half the squared Frobenius norm.
enum class LowRank { nuclear, frobenius };
/// Either solver minimises the same objective over a dense Z, with either low-rank term.
enum class Solver { admm, ladmap };
/// The residual Y - YZ is forced to zero, squared, or summed by point (l2,1).
enum class Loss { exact, squared, l21 };

[[nodiscard]] std::string_view name(LowRank value);
[[nodiscard]] std::string_view name(Solver value);
[[nodiscard]] std::string_view name(Loss value);

/// The inverses of name(). "auto" gives no value; other text throws InputError with the choices.
[[nodiscard]] std::optional<LowRank> parse_low_rank(std::string_view text);
[[nodiscard]] std::optional<Solver> parse_solver(std::string_view text);
[[nodiscard]] std::optional<Loss> parse_loss(std::string_view text);

/// The model's parameters. Each one left empty is chosen from the data; setting one that the
/// method cannot use is an error.
struct Parameters {
  std::optional<LowRank> low_rank;
  std::optional<Solver> solver;
  std::optional<Loss> loss;
  /// Weight of the distance penalty, >= 0. Higher makes the graph sparser and more local.
  std::optional<double> locality;
  /// Weight of the residual, > 0. Lower it for noisier data.
  std::optional<double> fit;
  /// Weight of the column-sparse error in cleaning, > 0; lower cleans more. 0 turns cleaning off.
  std::optional<double> clean;
  /// Candidates per point, from 1 to n - 1.
  std::optional<int> neighbours;
  /// Directions kept, from 1 to min(n, d).
  std::optional<int> rank;
  /// Treat the groups as flats that need not pass through the origin.
  std::optional<bool> affine;
  /// The solver stops once its relative residuals are at most this, in (0, 1).
  std::optional<double> tolerance;
  /// At least 1. Reaching it returns the last iterate as Status::iteration_limit.
  std::optional<int> max_iterations;
  /// `ssc` only: the l1 share of the elastic net, in (0, 1]. 1 is plain sparse coding.
  std::optional<double> l1_ratio;
  /// `lsr` only: forbid a point to represent itself.
  std::optional<bool> zero_diagonal;
  /// For the dense and comparison methods: scale the points to unit length first. False takes them
  /// as given, and `fit` is then in their units.
  std::optional<bool> unit_length;
};

}  // namespace lnrsi
