#include "linalg/decompositions.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <stdexcept>
#include <vector>

#include "base/abandon.hpp"
#include "base/text.hpp"
#include "linalg/lapack.hpp"

// LAPACK is column-major, so it sees each of our matrices transposed.
namespace lnrsi {
namespace {

/// Operations for each entry and each step of the shorter side, as a full decomposition takes.
constexpr double kDecompositionWork = 20;

/// LAPACK counts entries and workspace (up to 4 times the matrix) in 32 bits.
void check_lapack_size(Index rows, Index cols) {
  const double shorter = std::min(rows, cols);
  if (static_cast<double>(rows) * cols + 4 * shorter * shorter < std::numeric_limits<int>::max()) {
    return;
  }
  throw InputError(text("a ", rows, " x ", cols, " matrix is too large for a dense decomposition"));
}

/// LAPACK cannot be stopped, so a long call is one that an interrupt may leave behind.
template <typename Scalar, typename Decompose>
auto decompose(RowMatrix<Scalar> matrix, Decompose routine) {
  check_lapack_size(matrix.rows(), matrix.cols());
  const double work = kDecompositionWork * matrix.size() * std::min(matrix.rows(), matrix.cols());
  return abandonable(
      work, [matrix = std::move(matrix), routine]() mutable { return routine(std::move(matrix)); });
}

void check_lapack_info(int info, const char* routine) {
  if (info != 0) throw std::runtime_error(text("LAPACK's ", routine, " failed with code ", info));
}

/// Calls routine(work, size, info) twice: to ask for the size of its workspace, then to run.
template <typename Scalar, typename Routine>
int with_workspace(const Routine& routine) {
  Scalar wanted = 0;
  int size = -1;
  int info = 0;
  routine(&wanted, &size, &info);
  if (info != 0) return info;
  // A float rounds large sizes, possibly down.
  size =
      static_cast<int>(std::min<double>(wanted * (1 + 1e-6) + 1, std::numeric_limits<int>::max()));
  Column<Scalar> work(size);
  routine(work.data(), &size, &info);
  return info;
}

template <typename Scalar>
EigenPairs<Scalar> all_eigenpairs(RowMatrix<Scalar> matrix) {
  const int n = matrix.rows();
  Column<Scalar> values(n);
  const int integer_size = 3 + 5 * n;
  std::vector<int> integers(integer_size);
  const int info = with_workspace<Scalar>([&](Scalar* work, const int* size, int* status) {
    Lapack<Scalar>::syevd("V", "L", &n, matrix.data(), &n, values.data(), work, size,
                          integers.data(), &integer_size, status, 1, 1);
  });
  check_lapack_info(info, "syevd");
  return {std::move(values), std::move(matrix)};
}

/// Returns no pairs if bisection could not separate them, as happens in a tight cluster.
template <typename Scalar>
EigenPairs<Scalar> last_eigenpairs(RowMatrix<Scalar> matrix, int count) {
  const int n = matrix.rows();
  const int first = n - count + 1;
  const Scalar unused = 0;
  int found = 0;
  Column<Scalar> values(n);
  RowMatrix<Scalar> vectors(count, n);
  const int integer_size = 10 * n;
  std::vector<int> integers(integer_size);
  std::vector<int> support(2 * n);
  const int info = with_workspace<Scalar>([&](Scalar* work, const int* size, int* status) {
    Lapack<Scalar>::syevr("V", "I", "L", &n, matrix.data(), &n, &unused, &unused, &first, &n,
                          &unused, &found, values.data(), vectors.data(), &n, support.data(), work,
                          size, integers.data(), &integer_size, status, 1, 1, 1);
  });
  if (info != 0 || found != count) return {};
  return {values.head(count), std::move(vectors)};
}

/// Returns nothing if the iteration did not converge.
template <typename Scalar, bool kDivideAndConquer>
std::optional<Svd<Scalar>> try_svd(RowMatrix<Scalar> matrix) {
  const int n = matrix.rows();
  const int d = matrix.cols();
  const int r = std::min(n, d);
  Svd<Scalar> svd{RowMatrix<Scalar>(n, r), Column<Scalar>(r), RowMatrix<Scalar>(r, d)};
  std::vector<int> integers(8 * r);
  const int info = with_workspace<Scalar>([&](Scalar* work, const int* size, int* status) {
    if constexpr (kDivideAndConquer) {
      Lapack<Scalar>::gesdd("S", &d, &n, matrix.data(), &d, svd.values.data(), svd.right.data(), &d,
                            svd.left.data(), &r, work, size, integers.data(), status, 1);
    } else {
      Lapack<Scalar>::gesvd("S", "S", &d, &n, matrix.data(), &d, svd.values.data(),
                            svd.right.data(), &d, svd.left.data(), &r, work, size, status, 1, 1);
    }
  });
  if (info > 0) return std::nullopt;
  check_lapack_info(info, "SVD");
  return svd;
}

template <typename Scalar>
RowMatrix<Scalar> orthonormal_rows(RowMatrix<Scalar> rows) {
  const int count = rows.rows();
  const int length = rows.cols();
  Column<Scalar> reflectors(count);
  check_lapack_info(with_workspace<Scalar>([&](Scalar* work, const int* size, int* status) {
                      Lapack<Scalar>::geqrf(&length, &count, rows.data(), &length,
                                            reflectors.data(), work, size, status);
                    }),
                    "geqrf");
  check_lapack_info(with_workspace<Scalar>([&](Scalar* work, const int* size, int* status) {
                      Lapack<Scalar>::orgqr(&length, &count, &count, rows.data(), &length,
                                            reflectors.data(), work, size, status);
                    }),
                    "orgqr");
  return rows;
}

}  // namespace

template <typename Scalar>
EigenPairs<Scalar> symmetric_eigen(RowMatrix<Scalar> matrix, Index count) {
  const Index n = matrix.rows();
  if (count < 0 || count > n) count = n;
  if (count == 0) return {Column<Scalar>(), RowMatrix<Scalar>(0, n)};
  EigenPairs<Scalar> ascending;
  if (count * 6 < n) {
    ascending =
        decompose(matrix, [count](auto own) { return last_eigenpairs(std::move(own), count); });
  }
  if (ascending.values.size() == 0)
    ascending = decompose(std::move(matrix), all_eigenpairs<Scalar>);
  return {ascending.values.tail(count).reverse(),
          ascending.vectors.bottomRows(count).colwise().reverse()};
}

template <typename Scalar>
Svd<Scalar> thin_svd(const RowMatrix<Scalar>& matrix) {
  if (matrix.size() == 0)
    return {RowMatrix<Scalar>(matrix.rows(), 0), {}, RowMatrix<Scalar>(0, matrix.cols())};
  // QR iteration is slower than divide and conquer, and surer.
  auto svd = decompose(matrix, try_svd<Scalar, true>);
  if (!svd) svd = decompose(matrix, try_svd<Scalar, false>);
  if (!svd) throw std::runtime_error("LAPACK's singular value decomposition did not converge");
  return *std::move(svd);
}

template <typename Scalar>
void orthonormalise_rows(RowMatrix<Scalar>& rows) {
  if (rows.rows() > 0) rows = decompose(std::move(rows), orthonormal_rows<Scalar>);
}

template <typename Scalar>
bool solve_positive_definite(RowMatrix<Scalar> matrix, RowMatrix<Scalar>& rows) {
  check_lapack_size(rows.rows(), rows.cols());
  const int n = matrix.rows();
  const int count = rows.rows();
  int info = 0;
  if (n > 0) Lapack<Scalar>::posv("L", &n, &count, matrix.data(), &n, rows.data(), &n, &info, 1);
  return info == 0;
}

template EigenPairs<float> symmetric_eigen(MatrixF, Index);
template EigenPairs<double> symmetric_eigen(Matrix, Index);
template Svd<float> thin_svd(const MatrixF&);
template Svd<double> thin_svd(const Matrix&);
template void orthonormalise_rows(MatrixF&);
template void orthonormalise_rows(Matrix&);
template bool solve_positive_definite(MatrixF, MatrixF&);
template bool solve_positive_definite(Matrix, Matrix&);

}  // namespace lnrsi
