#pragma once

#include "lnrsi/types.hpp"

// Matrix products spread over the job's threads in tiles that depend on the shapes alone. A plain
// Eigen product also runs in OpenBLAS, but on one thread.
namespace lnrsi {

template <typename Scalar>
using ConstRef = Eigen::Ref<const RowMatrix<Scalar>>;

/// a b
[[nodiscard]] Matrix times(const ConstRef<double>& a, const ConstRef<double>& b);
[[nodiscard]] MatrixF times(const ConstRef<float>& a, const ConstRef<float>& b);

/// a b^T
[[nodiscard]] Matrix times_transposed(const ConstRef<double>& a, const ConstRef<double>& b);
[[nodiscard]] MatrixF times_transposed(const ConstRef<float>& a, const ConstRef<float>& b);

/// a^T b
[[nodiscard]] Matrix transposed_times(const ConstRef<double>& a, const ConstRef<double>& b);
[[nodiscard]] MatrixF transposed_times(const ConstRef<float>& a, const ConstRef<float>& b);

/// out = keep * out + scale * op(a) op(b) on this thread, allocating nothing.
enum class Op { plain, transposed };
void multiply(const ConstRef<double>& a, Op op_a, const ConstRef<double>& b, Op op_b,
              Eigen::Ref<Matrix> out, double scale = 1, double keep = 0);
void multiply(const ConstRef<float>& a, Op op_a, const ConstRef<float>& b, Op op_b,
              Eigen::Ref<MatrixF> out, float scale = 1, float keep = 0);

}  // namespace lnrsi
