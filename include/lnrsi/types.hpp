#pragma once

#include <concepts>
#include <stdexcept>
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

/// An n x n matrix in compressed rows: an affinity, or the coefficients that represent each point.
using Graph = Eigen::SparseMatrix<float, Eigen::RowMajor, int>;

/// One label per point, numbered from 0 by first appearance.
using Labels = std::vector<int>;
/// The label of a point that fits no group.
inline constexpr int kRejected = -1;

/// Bad input or a bad option. The message is one line that names the cause.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// A read-only view of n points with d features, float or double, with any strides.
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

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] bool is_float() const { return is_float_; }

  [[nodiscard]] double operator()(Index row, Index col) const {
    const Index offset = row * row_stride_ + col * col_stride_;
    return is_float_ ? static_cast<const float*>(data_)[offset]
                     : static_cast<const double*>(data_)[offset];
  }

  [[nodiscard]] Points middle_rows(Index first, Index count) const;
  [[nodiscard]] Points transposed() const;

  /// Copies, converted to float or double: of everything, or of the listed rows.
  template <typename Scalar>
  [[nodiscard]] RowMatrix<Scalar> copy() const;
  template <typename Scalar>
  [[nodiscard]] RowMatrix<Scalar> copy(const std::vector<Index>& rows) const;

 private:
  template <typename Scalar>
  void copy_row(Index row, Scalar* out) const;

  const void* data_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index row_stride_ = 0;
  Index col_stride_ = 0;
  bool is_float_ = false;
};

/// The size of the images that rows were flattened from, row by row.
struct ImageShape {
  Index height = 0;
  Index width = 0;
  bool operator==(const ImageShape&) const = default;
};

}  // namespace lnrsi
