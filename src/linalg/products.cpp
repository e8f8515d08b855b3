#include "linalg/products.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/job.hpp"
#include "base/pages.hpp"

namespace lnrsi {
namespace {

constexpr Index kProductTile = 256;
/// Below this many multiplications, waking a thread costs more than it saves.
constexpr double kSmallProduct = 2e6;
/// A long inner dimension is split into this many partial sums.
constexpr Index kPartialSums = 16;

template <typename Scalar, typename Gemm>
void call_gemm(Gemm gemm, const ConstRef<Scalar>& a, Op op_a, const ConstRef<Scalar>& b, Op op_b,
               Eigen::Ref<RowMatrix<Scalar>>& out, Scalar scale, Scalar keep) {
  const auto stride = [](const auto& m) {
    return static_cast<int>(std::max<Index>(1, m.outerStride()));
  };
  const int rows = out.rows();
  const int cols = out.cols();
  const int inner = op_a == Op::plain ? a.cols() : a.rows();
  const int stride_a = stride(a);
  const int stride_b = stride(b);
  const int stride_out = stride(out);
  if (rows == 0 || cols == 0) return;
  if (keep == 0) {  // OpenBLAS clears its output several times more slowly.
    if (stride_out == cols) {
      std::memset(out.data(), 0, out.size() * sizeof(Scalar));
    } else {
      out.setZero();
    }
    keep = 1;
  }
  // BLAS is column-major, so it is asked for the transposed product.
  gemm(op_b == Op::plain ? "N" : "T", op_a == Op::plain ? "N" : "T", &cols, &rows, &inner, &scale,
       b.data(), &stride_b, a.data(), &stride_a, &keep, out.data(), &stride_out);
}

/// Rows first.. of op(m), and likewise its columns, as blocks of m itself.
template <typename Scalar>
ConstRef<Scalar> rows_of(const ConstRef<Scalar>& m, Op op, Index first, Index count) {
  return op == Op::plain ? m.block(first, 0, count, m.cols()) : m.block(0, first, m.rows(), count);
}

template <typename Scalar>
ConstRef<Scalar> cols_of(const ConstRef<Scalar>& m, Op op, Index first, Index count) {
  return rows_of<Scalar>(m, op == Op::plain ? Op::transposed : Op::plain, first, count);
}

template <typename Scalar>
RowMatrix<Scalar> tiled_product(const ConstRef<Scalar>& a, Op op_a, const ConstRef<Scalar>& b,
                                Op op_b) {
  const Index rows = op_a == Op::plain ? a.rows() : a.cols();
  const Index inner = op_a == Op::plain ? a.cols() : a.rows();
  const Index cols = op_b == Op::plain ? b.cols() : b.rows();
  auto out = on_huge_pages<RowMatrix<Scalar>>(rows, cols);
  const Index longest = std::max(rows, cols);
  if (static_cast<double>(rows) * inner * cols < kSmallProduct) {
    multiply(a, op_a, b, op_b, out);
  } else if (longest < 4 * kProductTile && inner > 4 * longest) {
    const Index length = std::max(kProductTile, pieces_for(inner, kPartialSums));
    std::vector<RowMatrix<Scalar>> sums(pieces_for(inner, length));
    parallel_blocks(inner, length, [&](Index first, Index count) {
      RowMatrix<Scalar>& sum = sums[first / length];
      sum.resize(rows, cols);
      multiply(cols_of<Scalar>(a, op_a, first, count), op_a, rows_of<Scalar>(b, op_b, first, count),
               op_b, sum);
    });
    out.setZero();
    for (const auto& sum : sums) out += sum;
  } else {
    // An even number of equal tiles keeps small thread counts busy to the end.
    const Index tiles = 2 * ((longest + 2 * kProductTile - 1) / (2 * kProductTile));
    parallel_blocks(longest, pieces_for(longest, tiles), [&](Index first, Index count) {
      if (rows >= cols) {
        multiply(rows_of<Scalar>(a, op_a, first, count), op_a, b, op_b,
                 out.middleRows(first, count));
      } else {
        multiply(a, op_a, cols_of<Scalar>(b, op_b, first, count), op_b,
                 out.middleCols(first, count));
      }
    });
  }
  return out;
}

}  // namespace

void multiply(const ConstRef<double>& a, Op op_a, const ConstRef<double>& b, Op op_b,
              Eigen::Ref<Matrix> out, double scale, double keep) {
  call_gemm<double>(dgemm_, a, op_a, b, op_b, out, scale, keep);
}
void multiply(const ConstRef<float>& a, Op op_a, const ConstRef<float>& b, Op op_b,
              Eigen::Ref<MatrixF> out, float scale, float keep) {
  call_gemm<float>(sgemm_, a, op_a, b, op_b, out, scale, keep);
}

Matrix times(const ConstRef<double>& a, const ConstRef<double>& b) {
  return tiled_product<double>(a, Op::plain, b, Op::plain);
}
MatrixF times(const ConstRef<float>& a, const ConstRef<float>& b) {
  return tiled_product<float>(a, Op::plain, b, Op::plain);
}

Matrix times_transposed(const ConstRef<double>& a, const ConstRef<double>& b) {
  return tiled_product<double>(a, Op::plain, b, Op::transposed);
}
MatrixF times_transposed(const ConstRef<float>& a, const ConstRef<float>& b) {
  return tiled_product<float>(a, Op::plain, b, Op::transposed);
}

Matrix transposed_times(const ConstRef<double>& a, const ConstRef<double>& b) {
  return tiled_product<double>(a, Op::transposed, b, Op::plain);
}
MatrixF transposed_times(const ConstRef<float>& a, const ConstRef<float>& b) {
  return tiled_product<float>(a, Op::transposed, b, Op::plain);
}

}  // namespace lnrsi
