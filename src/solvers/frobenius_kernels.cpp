#include "solvers/frobenius_kernels.hpp"

#include <cstdint>
#include <type_traits>

#include "base/pieces.hpp"
#include "base/vectorised.hpp"
#include "solvers/splitting.hpp"

// At these shapes a BLAS call spends much of its time packing, and cannot fuse the shrinkage.
namespace lnrsi {
namespace {

/// Half a line: what one AVX register holds.
template <typename Scalar>
struct HalfLine {
  using Values [[gnu::vector_size(32), gnu::may_alias]] = Scalar;
  using Integer = std::conditional_t<sizeof(Scalar) == 4, std::int32_t, std::int64_t>;
  using Bits [[gnu::vector_size(32)]] = Integer;
};

/// sums += one panel * lines.
template <typename Scalar, typename Half>
[[gnu::always_inline]] inline void add_panel_product(const Scalar* panel, Index length,
                                                     const Half* lines, Half* sums) {
#pragma GCC unroll 2
  for (Index k = 0; k < length; ++k) {
    const Half low = lines[2 * k];
    const Half high = lines[2 * k + 1];
#pragma GCC unroll 6
    for (Index row = 0; row < kPanel; ++row) {
      sums[2 * row] += panel[k * kPanel + row] * low;
      sums[2 * row + 1] += panel[k * kPanel + row] * high;
    }
  }
}

/// shrink_to_side for each lane.
template <typename Scalar, typename Half>
[[gnu::always_inline]] inline void shrink_lanes(const Half& value, const Half& cost, Half& out) {
  using Bits = typename HalfLine<Scalar>::Bits;
  const Half shrunk = value - cost;
  out = (reinterpret_cast<Bits>(shrunk) ^ reinterpret_cast<Bits>(cost)) < 0 ? Half{} : shrunk;
}

template <typename Scalar>
[[gnu::always_inline]] inline void advance_lines(const BlockStep<Scalar> step) {
  using Half = typename HalfLine<Scalar>::Values;
  const auto* correction = reinterpret_cast<const Half*>(step.correction);
  for (Index first = 0; first < step.points; first += kPanel) {
    const auto* cost = reinterpret_cast<const Half*>(step.cost) + 2 * first;
    auto* state = reinterpret_cast<Half*>(step.state) + 2 * first;
    auto* target = reinterpret_cast<Half*>(step.target) + 2 * first;
    Half free[2 * kPanel];
#pragma GCC unroll 12
    for (Index i = 0; i < 2 * kPanel; ++i) free[i] = target[i];
    add_panel_product(step.basis_panels + first * step.rank, step.rank, correction, free);
#pragma GCC unroll 12
    for (Index i = 0; i < 2 * kPanel; ++i) {
      Half copy;
      shrink_lanes<Scalar>(state[i], cost[i], copy);
      const Half next = state[i] + static_cast<Scalar>(kOverRelaxation) * (free[i] - copy);
      shrink_lanes<Scalar>(next, cost[i], copy);
      state[i] = next;
      target[i] = step.pull * (copy + copy - next);
    }
  }
}

template <typename Scalar>
[[gnu::always_inline]] inline void subtract_lines(const Scalar* panels, Index rows, Index length,
                                                  const Scalar* lines, const Scalar* start,
                                                  Scalar* out) {
  using Half = typename HalfLine<Scalar>::Values;
  for (Index first = 0; first < rows; first += kPanel) {
    Half sums[2 * kPanel];
#pragma GCC unroll 12
    for (Index i = 0; i < 2 * kPanel; ++i) sums[i] = Half{};
    add_panel_product(panels + first * length, length, reinterpret_cast<const Half*>(lines), sums);
#pragma GCC unroll 12
    for (Index i = 0; i < 2 * kPanel; ++i) {
      reinterpret_cast<Half*>(out)[2 * first + i] =
          reinterpret_cast<const Half*>(start)[2 * first + i] - sums[i];
    }
  }
}

}  // namespace

template <typename Scalar>
RowMatrix<Scalar> pack_panels(const Points& matrix) {
  const Index panels = pieces_for(matrix.rows(), kPanel);
  RowMatrix<Scalar> packed = RowMatrix<Scalar>::Zero(panels, matrix.cols() * kPanel);
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (Index k = 0; k < matrix.cols(); ++k) {
      packed(row / kPanel, k * kPanel + row % kPanel) = static_cast<Scalar>(matrix(row, k));
    }
  }
  return packed;
}

template MatrixF pack_panels(const Points&);
template Matrix pack_panels(const Points&);

LNRSI_VECTORISED void advance_block(const BlockStep<float>& step) { advance_lines(step); }
LNRSI_VECTORISED void advance_block(const BlockStep<double>& step) { advance_lines(step); }

LNRSI_VECTORISED void subtract_product(const float* panels, Index rows, Index length,
                                       const float* lines, const float* start, float* out) {
  subtract_lines(panels, rows, length, lines, start, out);
}

LNRSI_VECTORISED void subtract_product(const double* panels, Index rows, Index length,
                                       const double* lines, const double* start, double* out) {
  subtract_lines(panels, rows, length, lines, start, out);
}

}  // namespace lnrsi
