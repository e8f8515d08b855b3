#include <algorithm>

#include "base/job.hpp"
#include "base/pages.hpp"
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

template <typename Scalar, typename Fill>
RowMatrix<Scalar> filled_by_rows(Index rows, Index cols, const Fill& fill) {
  constexpr Index kEntriesPerCopy = 1U << 18U;
  auto out = on_huge_pages<RowMatrix<Scalar>>(rows, cols);
  const auto fill_block = [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) fill(i, out.data() + i * cols);
  };
  if (out.size() <= kEntriesPerCopy) {  // Most copies are of a row or a tile.
    fill_block(0, rows);
  } else {
    parallel_blocks(rows, 1 + kEntriesPerCopy / cols, fill_block);
  }
  return out;
}

}  // namespace

Points::Points(const SparseRows& sparse)
    : Points(sparse.valuePtr(), sparse.innerIndexPtr(), sparse.outerIndexPtr(), sparse.rows(),
             sparse.cols()) {
  if (!sparse.isCompressed()) throw InputError("sparse points need makeCompressed() first");
}

Index Points::entries_per_row() const {
  return std::max<Index>(1,
                         is_sparse() && rows_ > 0 ? (starts_[rows_] - starts_[0]) / rows_ : cols_);
}

double Points::sparse_entry(Index row, Index col) const {
  const auto [columns, values] = entries(row);
  const auto found = std::ranges::lower_bound(columns, col);
  return found != columns.end() && *found == col ? values[found - columns.begin()] : 0;
}

Points Points::middle_rows(Index first, Index count) const {
  Points part = *this;
  if (is_sparse()) part.starts_ += first;
  const Index bytes = is_float_ ? sizeof(float) : sizeof(double);
  part.data_ = static_cast<const char*>(data_) + first * row_stride_ * bytes;
  part.rows_ = count;
  return part;
}

Points Points::transposed() const {
  if (is_sparse()) throw InputError("sparse points cannot be viewed transposed");
  Points flipped = *this;
  std::swap(flipped.rows_, flipped.cols_);
  std::swap(flipped.row_stride_, flipped.col_stride_);
  return flipped;
}

template <typename Scalar>
void Points::copy_row(Index row, Scalar* out) const {
  const Index offset = row * row_stride_;
  if (is_sparse()) {
    std::fill_n(out, cols_, 0);
    const auto [columns, values] = entries(row);
    for (std::size_t e = 0; e < columns.size(); ++e) out[columns[e]] = values[e];
  } else if (is_float_) {
    convert_strided(static_cast<const float*>(data_) + offset, col_stride_, cols_, out);
  } else {
    convert_strided(static_cast<const double*>(data_) + offset, col_stride_, cols_, out);
  }
}

template <typename Scalar>
RowMatrix<Scalar> Points::copy() const {
  return filled_by_rows<Scalar>(rows_, cols_, [&](Index i, Scalar* out) { copy_row(i, out); });
}

template <typename Scalar>
RowMatrix<Scalar> Points::copy(const std::vector<Index>& rows) const {
  return filled_by_rows<Scalar>(std::ssize(rows), cols_,
                                [&](Index i, Scalar* out) { copy_row(rows[i], out); });
}

template Matrix Points::copy<double>() const;
template MatrixF Points::copy<float>() const;
template Matrix Points::copy<double>(const std::vector<Index>&) const;
template MatrixF Points::copy<float>(const std::vector<Index>&) const;

}  // namespace lnrsi
