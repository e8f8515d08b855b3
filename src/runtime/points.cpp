#include <algorithm>

#include "lnrsi/types.hpp"

namespace lnrsi {
namespace {

template <typename From, typename To>
void convert_strided(const From* in, Index stride, Index count, To* out) {
  if (stride == 1) {
    std::copy_n(in, count, out);
    return;
  }
  for (Index i = 0; i < count; ++i) out[i] = static_cast<To>(in[i * stride]);
}

}  // namespace

Points Points::middle_rows(Index first, Index count) const {
  Points part = *this;
  const Index bytes = is_float_ ? sizeof(float) : sizeof(double);
  part.data_ = static_cast<const char*>(data_) + first * row_stride_ * bytes;
  part.rows_ = count;
  return part;
}

Points Points::transposed() const {
  Points flipped = *this;
  std::swap(flipped.rows_, flipped.cols_);
  std::swap(flipped.row_stride_, flipped.col_stride_);
  return flipped;
}

template <typename Scalar>
void Points::copy_row(Index row, Scalar* out) const {
  const Index offset = row * row_stride_;
  if (is_float_) {
    convert_strided(static_cast<const float*>(data_) + offset, col_stride_, cols_, out);
  } else {
    convert_strided(static_cast<const double*>(data_) + offset, col_stride_, cols_, out);
  }
}

template <typename Scalar>
RowMatrix<Scalar> Points::copy() const {
  RowMatrix<Scalar> out(rows_, cols_);
  for (Index i = 0; i < rows_; ++i) copy_row(i, out.data() + i * cols_);
  return out;
}

template <typename Scalar>
RowMatrix<Scalar> Points::copy(const std::vector<Index>& rows) const {
  RowMatrix<Scalar> out(std::ssize(rows), cols_);
  for (Index i = 0; i < out.rows(); ++i) copy_row(rows[i], out.data() + i * cols_);
  return out;
}

template Matrix Points::copy<double>() const;
template MatrixF Points::copy<float>() const;
template Matrix Points::copy<double>(const std::vector<Index>&) const;
template MatrixF Points::copy<float>(const std::vector<Index>&) const;

}  // namespace lnrsi
