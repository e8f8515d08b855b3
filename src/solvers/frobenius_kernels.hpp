#pragma once

#include "lnrsi/types.hpp"

// The two products of an ADMM step in the Frobenius form, for a block of points at once. A block's
// arrays hold one cache line for each coefficient or direction, with one lane of it for each point.
namespace lnrsi {

template <typename Scalar>
inline constexpr Index kLineWidth = 64 / sizeof(Scalar);
/// The kernels keep this many lines in registers, so both of their lengths are multiples of it.
inline constexpr Index kPanel = 6;

/// A matrix cut into panels of kPanel rows, each stored column by column and padded with zeros.
template <typename Scalar>
[[nodiscard]] RowMatrix<Scalar> pack_panels(const Points& matrix);

template <typename Scalar>
struct BlockStep {
  const Scalar* basis_panels;  ///< Of the n x r basis.
  Index points;                ///< n, padded.
  Index rank;                  ///< r.
  const Scalar* correction;    ///< r lines: what the loss adds to the target, in the basis.
  const Scalar* cost;          ///< n lines, divided by the penalty.
  Scalar pull;                 ///< penalty / (penalty + 1).
  Scalar* state;               ///< n lines: the coefficients plus their scaled multiplier.
  Scalar* target;              ///< n lines: pull * (coefficients - scaled multiplier).
};

/// Advances the state and the target by one over-relaxed step.
void advance_block(const BlockStep<float>& step);
void advance_block(const BlockStep<double>& step);

/// out (`rows` lines) = start - matrix * lines, for the panels of a rows x length matrix.
void subtract_product(const float* panels, Index rows, Index length, const float* lines,
                      const float* start, float* out);
void subtract_product(const double* panels, Index rows, Index length, const double* lines,
                      const double* start, double* out);

}  // namespace lnrsi
