#pragma once

#include <string>
#include <variant>
#include <vector>

#include "io/bytes/source.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi::io {

using Shape = std::vector<Index>;
using Values = std::variant<Matrix, MatrixF>;

using Indices = Eigen::VectorXi;

inline constexpr std::size_t kMostAxes = 32;
/// From here on, a double does not hold every integer.
inline constexpr double kLongInteger = 9007199254740992;

/// An array as a file holds it: dense numbers, sparse numbers or words.
struct Array {
  enum class Kind { dense, sparse, words };

  Kind kind = Kind::dense;
  Shape shape;
  bool column_major = false;  ///< The first axis varies fastest in `values`.
  Values values;              ///< One long row.
  /// A sparse entry lies at inner[e] in its line, which is a column if `column_major` and else a
  /// row. `outer` gives each line's first entry if `is_compressed`, and else each entry's line.
  /// Entries in one place add up.
  Indices inner;
  Indices outer;
  bool is_compressed = false;
  /// For a vector of 64-bit integers, the digits of any that a double cannot hold.
  std::vector<std::string> words;
  std::vector<std::string> notes;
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

[[nodiscard]] Array array_of_words(std::vector<std::string> words);

/// Reads a dense array's elements into their final place, converting them block by block. They
/// become float if that holds them and `allows_float`.
[[nodiscard]] Array read_elements(Source& source, const Shape& shape, ElementType type,
                                  bool allows_float = true);

/// Makes NaN of each of these values, and returns how many there were.
Index mark_missing(Values& values, const std::vector<double>& missing);

/// Makes a sparse array dense, and refuses one of words.
[[nodiscard]] Array to_dense(Array array);
/// The numbers of an array, as double, with the last axis varying fastest.
[[nodiscard]] Vector to_doubles(Array array);
/// The same as words. A missing number is an empty one.
[[nodiscard]] std::vector<std::string> to_words(Array array);
/// Reorders a dense array so that its last axis varies fastest.
void make_row_major(Array& array);

}  // namespace lnrsi::io
