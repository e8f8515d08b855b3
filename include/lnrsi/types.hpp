#pragma once

#include <concepts>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <Eigen/Core>
#include <Eigen/SparseCore>

namespace lnrsi {

using Index = Eigen::Index;

/// Matrices are row-major, because points are rows.
template <typename Scalar>
using RowMatrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Matrix = RowMatrix<double>;
using MatrixF = RowMatrix<float>;
using Vector = Eigen::VectorXd;
using VectorF = Eigen::VectorXf;

/// Compressed rows, each with its columns ascending.
using SparseRows = Eigen::SparseMatrix<float, Eigen::RowMajor, int>;
/// An n x n matrix: an affinity, or the coefficients that represent each point.
using Graph = SparseRows;

/// One label per point, numbered from 0 by first appearance.
using Labels = std::vector<int>;
/// The label of a point that fits no group.
inline constexpr int kRejected = -1;

/// Bad input or a bad option. The message is one line that names the cause.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// A read-only view of n points with d features: float or double with any strides, or sparse.
/// It copies nothing, so the data must outlive it.
class Points {
 public:
  Points() = default;

  /// Strides count elements, not bytes.
  template <typename Scalar>
    requires std::same_as<Scalar, float> || std::same_as<Scalar, double>
  Points(const Scalar* data, Index rows, Index cols, Index row_stride, Index col_stride)
      : data_(data),
        rows_(rows),
        cols_(cols),
        row_stride_(row_stride),
        col_stride_(col_stride),
        is_float_(std::is_same_v<Scalar, float>) {}

  /// Any Eigen matrix, map, block or transpose.
  template <typename Dense>
    requires requires(const Dense& dense) { dense.rowStride(); }
  Points(const Dense& dense)
      : Points(dense.data(), dense.rows(), dense.cols(), dense.rowStride(), dense.colStride()) {}

  /// Row i has values[e] in columns[e], ascending, for e from starts[i] to starts[i + 1] - 1.
  Points(const float* values, const int* columns, const int* starts, Index rows, Index cols)
      : data_(values),
        rows_(rows),
        cols_(cols),
        is_float_(true),
        columns_(columns),
        starts_(starts) {}

  /// The matrix must be compressed, as makeCompressed() leaves it.
  Points(const SparseRows& sparse);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] bool is_float() const { return is_float_; }
  [[nodiscard]] bool is_sparse() const { return starts_ != nullptr; }

  /// How many entries are stored for a row on average, and at least 1.
  [[nodiscard]] Index entries_per_row() const;

  /// The stored entries of a row of sparse points.
  struct Entries {
    std::span<const int> columns;
    std::span<const float> values;
  };
  [[nodiscard]] Entries entries(Index row) const {
    const auto count = static_cast<std::size_t>(starts_[row + 1] - starts_[row]);
    return {{columns_ + starts_[row], count},
            {static_cast<const float*>(data_) + starts_[row], count}};
  }

  [[nodiscard]] double operator()(Index row, Index col) const {
    if (is_sparse()) return sparse_entry(row, col);
    const Index offset = row * row_stride_ + col * col_stride_;
    return is_float_ ? static_cast<const float*>(data_)[offset]
                     : static_cast<const double*>(data_)[offset];
  }

  [[nodiscard]] Points middle_rows(Index first, Index count) const;
  /// For dense points only.
  [[nodiscard]] Points transposed() const;

  /// Dense copies, converted to float or double: of everything, or of the listed rows.
  template <typename Scalar>
  [[nodiscard]] RowMatrix<Scalar> copy() const;
  template <typename Scalar>
  [[nodiscard]] RowMatrix<Scalar> copy(const std::vector<Index>& rows) const;

 private:
  template <typename Scalar>
  void copy_row(Index row, Scalar* out) const;
  [[nodiscard]] double sparse_entry(Index row, Index col) const;

  const void* data_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index row_stride_ = 0;
  Index col_stride_ = 0;
  bool is_float_ = false;
  const int* columns_ = nullptr;
  const int* starts_ = nullptr;
};

/// What is known about the features. Each list is empty, or has one item for each feature.
struct Columns {
  std::vector<std::string> names;
  /// The words of a column of categories, in which a point holds its word's place in this list,
  /// or NaN. A column of numbers has none.
  std::vector<std::vector<std::string>> categories;
};

/// The size of the images that rows were flattened from, row by row.
struct ImageShape {
  Index height = 0;
  Index width = 0;
  bool operator==(const ImageShape&) const = default;
};

}  // namespace lnrsi
