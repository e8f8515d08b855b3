#pragma once

#include <type_traits>

#include "lnrsi/parameters.hpp"

namespace lnrsi {

/// Calls visit(name, field) for each of the parameters, named as the command spells it.
template <typename AnyParameters, typename Visit>
void for_each_parameter(AnyParameters& p, const Visit& visit) {
  visit("low-rank", p.low_rank);
  visit("solver", p.solver);
  visit("loss", p.loss);
  visit("locality", p.locality);
  visit("fit", p.fit);
  visit("clean", p.clean);
  visit("neighbours", p.neighbours);
  visit("rank", p.rank);
  visit("affine", p.affine);
  visit("tolerance", p.tolerance);
  visit("max-iterations", p.max_iterations);
  visit("l1-ratio", p.l1_ratio);
  visit("zero-diagonal", p.zero_diagonal);
  visit("unit-length", p.unit_length);
}

/// parse_low_rank(), parse_solver() or parse_loss(), by the type.
template <typename Choice>
[[nodiscard]] std::optional<Choice> parse_parameter(std::string_view text) {
  if constexpr (std::is_same_v<Choice, LowRank>) return parse_low_rank(text);
  if constexpr (std::is_same_v<Choice, Solver>) return parse_solver(text);
  if constexpr (std::is_same_v<Choice, Loss>) return parse_loss(text);
}

}  // namespace lnrsi
