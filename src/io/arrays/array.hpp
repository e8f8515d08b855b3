#pragma once

#include <string>
#include <variant>
#include <vector>

#include "io/bytes/source.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi::io {

using Shape = std::vector<Index>;
using Values = std::variant<Matrix, MatrixF>;

/// Like Eigen::Triplet, but it starts unset, so that threads can be the first to touch a long list.
class SparseEntry {
 public:
  SparseEntry() {}
  SparseEntry(int row, int col, double value) : row_(row), col_(col), value_(value) {}

  [[nodiscard]] int row() const { return row_; }
  [[nodiscard]] int col() const { return col_; }
  [[nodiscard]] double value() const { return value_; }

 private:
  int row_;
  int col_;
  double value_;
};
using SparseEntries = std::vector<SparseEntry>;

inline constexpr Index kEntriesPerTask = 1U << 16U;

inline constexpr std::size_t kMostAxes = 32;

/// An array as a file holds it: dense numbers, sparse numbers or words.
struct Array {
  enum class Kind { dense, sparse, words };

  Kind kind = Kind::dense;
  Shape shape;
  bool column_major = false;  ///< The first axis varies fastest in `values`.
  Values values;              ///< One long row.
  SparseEntries entries;      ///< Repeated positions add up.
  std::vector<std::string> words;
};

/// How a file stores one number.
struct ElementType {
  char kind = 'f';  ///< 'i' signed, 'u' unsigned or 'f' floating.
  int bytes = 8;
  bool swapped = false;  ///< Not in this machine's byte order.

  [[nodiscard]] bool is_supported() const;
  /// Whether float holds every such number exactly.
  [[nodiscard]] bool fits_float() const { return bytes <= (kind == 'f' ? 4 : 2); }
};

/// A double, since a damaged header can overflow any integer.
[[nodiscard]] double element_count(const Shape& shape);
/// Such as "60 x 6".
[[nodiscard]] std::string describe_shape(const Shape& shape);
/// The number of axes longer than 1: 0 for a scalar and 1 for a vector.
[[nodiscard]] int long_axes(const Shape& shape);

/// A dense array whose values are not yet set, if the memory budget allows it.
[[nodiscard]] Array allocate_array(const Shape& shape, bool as_float);
/// A sparse matrix with room for `count` entries, if its size and the memory budget allow it.
[[nodiscard]] Array allocate_sparse(Index rows, Index cols, double count);
/// An entry, counted from 0. Refuses one that lies outside the matrix.
[[nodiscard]] SparseEntry entry_within(const Shape& shape, double row, double col, double value);
inline void add_entry(Array& sparse, double row, double col, double value) {
  sparse.entries.push_back(entry_within(sparse.shape, row, col, value));
}

/// Reads a dense array's elements into their final place, converting them block by block.
[[nodiscard]] Array read_elements(Source& source, const Shape& shape, ElementType type);

/// Makes a sparse array dense, and refuses one of words.
[[nodiscard]] Array to_dense(Array array);
/// The numbers of an array, as double, with the last axis varying fastest.
[[nodiscard]] Vector to_doubles(Array array);
/// Reorders a dense array so that its last axis varies fastest.
void make_row_major(Array& array);

}  // namespace lnrsi::io
