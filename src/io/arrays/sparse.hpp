#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "io/arrays/array.hpp"

/// Sparse arrays. Each function that makes one refuses parts that do not fit together.
namespace lnrsi::io {

/// Two sizes within the limits of a sparse matrix.
[[nodiscard]] Shape sparse_shape(const Vector& sizes);

/// A number that cannot be an index becomes -1.
[[nodiscard]] Indices to_indices(Array array);

/// `starts` tells where each row's entries begin, or each column's. Any after the last are spare.
[[nodiscard]] Array compressed_array(const Shape& shape, bool by_columns, Indices starts,
                                     Indices inner, Array values);

/// Collects entries in any order.
class EntryList {
 public:
  EntryList(const Shape& shape, double most_entries);
  /// Counted from 0.
  void add(Index row, Index col, double value);
  [[nodiscard]] Array take();

 private:
  Array array_;
  Index count_ = 0;
};

/// The arrays that SciPy takes a sparse matrix apart into, by its names for them.
struct SparseParts {
  std::function<bool(const char*)> has;
  std::function<Array(const char*)> read;  ///< Several threads may call it.
};
inline constexpr std::array kSparsePartNames{"data",   "indices", "indptr", "row",    "col",
                                             "coords", "offsets", "shape",  "format", "_is_array"};

[[nodiscard]] bool holds_sparse_parts(const SparseParts& parts);
/// `format` starts with SciPy's name for it, such as "csc". Left empty, the parts decide.
[[nodiscard]] Array read_sparse_parts(const SparseParts& parts, const Shape& shape,
                                      std::string_view format);

/// Exchanges the axes of a matrix, dense or sparse, without moving a value.
void transpose(Array& matrix);

/// A sparse array with its entries sorted and summed, or the nonzero entries of dense points.
[[nodiscard]] SparseRows to_sparse_rows(Array sparse);
[[nodiscard]] SparseRows nonzero_rows(const Points& dense);

}  // namespace lnrsi::io
