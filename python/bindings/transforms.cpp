#include "arrays.hpp"
#include "bind.hpp"
#include "call.hpp"
#include "lnrsi/rpca.hpp"
#include "lnrsi/strokes.hpp"

namespace lnrsi::python {
namespace {

nb::dict call_robust_pca(const AnyMatrix& points, const nb::kwargs& keywords) {
  Call call(keywords);
  RpcaOptions options;
  call.take("norm", options.norm, parse_error_norm);
  call.take("weight", options.weight);
  call.take("rank", options.rank);
  call.take("tolerance", options.tolerance);
  call.take("max_iterations", options.max_iterations);
  RpcaResult result;
  call.run([&] { result = robust_pca(view(points), options); });
  nb::dict model;
  model["norm"] = std::string(name(result.model.norm));
  model["weight"] = result.model.weight;
  model["components"] = to_array(std::move(result.model.components));
  model["singular_values"] = to_array(std::move(result.model.singular_values));
  nb::dict parts;
  parts["low_rank"] = to_array(std::move(result.low_rank));
  parts["sparse"] = to_array(std::move(result.sparse));
  parts["model"] = model;
  parts["summary"] = to_summary({.command = "rpca", .summary = result.summary});
  return parts;
}

nb::object call_robust_transform(const nb::dict& parts, const AnyMatrix& points,
                                 const nb::kwargs& keywords) {
  const std::vector<double> values = vector_from<double>(parts["singular_values"]);
  const RpcaModel model{parse_error_norm(nb::cast<std::string>(parts["norm"])),
                        nb::cast<double>(parts["weight"]), matrix_from(parts["components"]),
                        Vector::Map(values.data(), std::ssize(values))};
  Matrix coordinates;
  Call(keywords).run([&] { coordinates = robust_transform(model, view(points)); });
  return to_array(std::move(coordinates));
}

nb::tuple call_fit_strokes(const AnyMatrix& images, const nb::kwargs& keywords) {
  Call call(keywords);
  StrokeOptions options;
  StrokeModel model;
  call.take("image_shape", model.shape);
  call.take("n_components", options.features);
  call.take("seed", options.seed);
  call.run([&] { model = fit_strokes(view(images), model.shape, options); });
  return nb::make_tuple(to_array(std::move(model.mean)), to_array(std::move(model.projection)));
}

nb::object call_stroke_features(nb::handle mean, nb::handle projection, const AnyMatrix& images,
                                const nb::kwargs& keywords) {
  Call call(keywords);
  StrokeModel model{.mean = matrix_from(mean), .projection = matrix_from(projection)};
  call.take("image_shape", model.shape);
  MatrixF features;
  call.run([&] { features = stroke_features(model, view(images)); });
  return to_array(std::move(features));
}

}  // namespace

void bind_transforms(nb::module_& module) {
  module.def("robust_pca", call_robust_pca);
  module.def("robust_transform", call_robust_transform);
  module.def("fit_strokes", call_fit_strokes);
  module.def("stroke_features", call_stroke_features);
}

}  // namespace lnrsi::python
