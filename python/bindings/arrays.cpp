#include "arrays.hpp"

#include <nanobind/stl/string.h>

namespace lnrsi::python {

Points view(const AnyMatrix& array) {
  const auto as = [&]<typename Scalar>(const Scalar* data) {
    return Points(data, array.shape_ptr()[0], array.shape_ptr()[1], array.stride(0),
                  array.stride(1));
  };
  if (array.dtype() == nb::dtype<float>()) return as(static_cast<const float*>(array.data()));
  if (array.dtype() == nb::dtype<double>()) return as(static_cast<const double*>(array.data()));
  throw nb::type_error("the array must hold float32 or float64");
}

Points points_from(nb::handle matrix) {
  if (!nb::hasattr(matrix, "indptr")) return view(nb::cast<AnyMatrix>(matrix, false));
  const auto starts = nb::cast<Packed<int, 1>>(matrix.attr("indptr"), false);
  return {nb::cast<Packed<float, 1>>(matrix.attr("data"), false).data(),
          nb::cast<Packed<int, 1>>(matrix.attr("indices"), false).data(), starts.data(),
          starts.shape_ptr()[0] - 1, nb::cast<Index>(matrix.attr("shape")[1])};
}

std::vector<std::string> texts_from(nb::handle items) {
  std::vector<std::string> texts;
  for (const nb::handle item : items) {
    const auto bytes = nb::cast<nb::bytes>(item.attr("encode")("utf-8", "surrogateescape"));
    texts.emplace_back(bytes.c_str(), bytes.size());
  }
  return texts;
}

Columns columns_from(nb::handle pair) {
  if (pair.is_none()) return {};
  Columns columns{texts_from(nb::object(pair[0]))};
  const nb::object categories = pair[1];
  for (const nb::handle words : categories) columns.categories.push_back(texts_from(words));
  return columns;
}

Matrix matrix_from(nb::handle array) { return view(nb::cast<AnyMatrix>(array)).copy<double>(); }

MatrixF float_matrix_from(nb::handle array) {
  return view(nb::cast<AnyMatrix>(array)).copy<float>();
}

NamedArrays named_arrays_from(nb::handle arrays) {
  NamedArrays named;
  for (const auto& [name, array] : nb::cast<nb::dict>(arrays)) {
    named[nb::cast<std::string>(name)] = matrix_from(array);
  }
  return named;
}

nb::object to_sparse(Graph& graph) {
  graph.makeCompressed();
  auto* const owned = new Graph;
  const nb::capsule owner(owned, [](void* held) noexcept { delete static_cast<Graph*>(held); });
  owned->swap(graph);
  const auto part = [&]<typename Scalar>(Scalar* data, Index size) {
    return nb::ndarray<nb::numpy, Scalar>(data, {static_cast<std::size_t>(size)}, owner).cast();
  };
  const nb::tuple parts = nb::make_tuple(part(owned->valuePtr(), owned->nonZeros()),
                                         part(owned->innerIndexPtr(), owned->nonZeros()),
                                         part(owned->outerIndexPtr(), owned->rows() + 1));
  return nb::module_::import_("scipy.sparse")
      .attr("csr_array")(parts, nb::make_tuple(owned->rows(), owned->cols()));
}

nb::dict to_dict(NamedArrays arrays) {
  nb::dict named;
  for (auto& [name, array] : arrays) named[name.c_str()] = to_array(std::move(array));
  return named;
}

nb::str to_text(const std::string& bytes) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "surrogateescape"));
}

nb::list to_texts(const std::vector<std::string>& items) {
  nb::list texts;
  for (const std::string& item : items) texts.append(to_text(item));
  return texts;
}

nb::list to_text_lists(const std::vector<std::vector<std::string>>& lists) {
  nb::list outer;
  for (const auto& items : lists) outer.append(to_texts(items));
  return outer;
}

nb::object to_summary(const RunRecord& run) {
  return nb::module_::import_("json").attr("loads")(summary_json(run));
}

}  // namespace lnrsi::python
