#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "lnrsi/io.hpp"
#include "lnrsi/types.hpp"

// Between NumPy and the core. Results become arrays that own the core's own buffers, inside plain
// dicts, so they cost no copy and they pickle.
namespace lnrsi::python {

namespace nb = nanobind;

/// Any strides, and float32 or float64 as it came.
using AnyMatrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
template <typename Scalar, std::size_t Axes>
using Packed = nb::ndarray<const Scalar, nb::ndim<Axes>, nb::c_contig, nb::device::cpu>;

/// A view, which lives as long as `array` does.
[[nodiscard]] Points view(const AnyMatrix& array);

/// A view of such an array, or of a matrix from canonical_csr() of _arrays.py. It needs the GIL,
/// and lives as long as `matrix` does.
[[nodiscard]] Points points_from(nb::handle matrix);

/// From a pair of names and categories, or from None.
[[nodiscard]] Columns columns_from(nb::handle pair);

[[nodiscard]] Matrix matrix_from(nb::handle array);
[[nodiscard]] MatrixF float_matrix_from(nb::handle array);
[[nodiscard]] NamedArrays named_arrays_from(nb::handle arrays);

template <typename Scalar>
[[nodiscard]] std::vector<Scalar> vector_from(nb::handle array) {
  const auto values = nb::cast<Packed<Scalar, 1>>(array);
  return {values.data(), values.data() + values.size()};
}

/// An array of the given shape that takes over `values`: a std::vector or an Eigen matrix.
template <typename Values>
[[nodiscard]] nb::object to_array(Values values, const std::vector<Index>& shape) {
  auto* const owned = new Values(std::move(values));
  const nb::capsule owner(owned, [](void* held) noexcept { delete static_cast<Values*>(held); });
  const std::vector<std::size_t> sizes(shape.begin(), shape.end());
  using Array = nb::ndarray<nb::numpy, typename Values::value_type>;
  return Array(owned->data(), sizes.size(), sizes.data(), owner).cast();
}

template <typename Values>
[[nodiscard]] nb::object to_array(Values values) {
  std::vector<Index> shape{static_cast<Index>(values.size())};
  if constexpr (requires { requires !Values::IsVectorAtCompileTime; }) {
    shape = {values.rows(), values.cols()};
  }
  return to_array(std::move(values), shape);
}

/// A scipy.sparse.csr_array that takes over the graph's storage.
[[nodiscard]] nb::object to_sparse(Graph& graph);
[[nodiscard]] nb::dict to_dict(NamedArrays arrays);

/// Bytes that are not UTF-8, as a file's or a column's name may hold, are kept as Python keeps
/// them.
[[nodiscard]] nb::str to_text(const std::string& bytes);
[[nodiscard]] nb::list to_texts(const std::vector<std::string>& items);
[[nodiscard]] nb::list to_text_lists(const std::vector<std::vector<std::string>>& lists);
/// The reverse of to_texts().
[[nodiscard]] std::vector<std::string> texts_from(nb::handle items);

/// What the command's --json writes, parsed.
[[nodiscard]] nb::object to_summary(const RunRecord& run);

}  // namespace lnrsi::python
