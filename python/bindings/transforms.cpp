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
  call.take("noise", options.noise);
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
  model["units"] = to_array(std::move(result.model.units));
  model["has_noise"] = result.model.has_noise;
  model["error_units"] = result.model.error_units;
  model["rows"] = result.model.rows;
  nb::dict parts;
  parts["noise"] = to_array(std::move(result.noise));
  parts["low_rank"] = to_array(std::move(result.low_rank));
  parts["sparse"] = to_array(std::move(result.sparse));
  parts["model"] = model;
  parts["summary"] = to_summary({.command = "rpca", .summary = result.summary});
  return parts;
}

RpcaModel rpca_model_from(const nb::dict& parts) {
  const auto vector = [&](const char* key) -> Vector {
    const std::vector<double> values = vector_from<double>(parts[key]);
    return Vector::Map(values.data(), std::ssize(values));
  };
  RpcaModel model{parse_error_norm(nb::cast<std::string>(parts["norm"])),
                  nb::cast<double>(parts["weight"]), matrix_from(parts["components"]),
                  vector("singular_values")};

  model.units = vector("units");
  model.has_noise = nb::cast<bool>(parts["has_noise"]);
  model.error_units = nb::cast<double>(parts["error_units"]);
  model.rows = nb::cast<Index>(parts["rows"]);
  return model;
}

/// Calls one of the functions that take a fitted model and new rows.
template <auto apply>
auto apply_rpca(const nb::dict& parts, const AnyMatrix& points, const nb::kwargs& keywords) {
  const RpcaModel model = rpca_model_from(parts);
  decltype(apply(model, {}, {})) result;
  Call(keywords).run([&] { result = apply(model, view(points), {}); });
  if constexpr (std::is_same_v<decltype(result), RpcaSplit>) {
    return nb::make_tuple(to_array(std::move(result.low_rank)), to_array(std::move(result.sparse)));
  } else {
    return to_array(std::move(result));
  }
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
  module.def("robust_transform", apply_rpca<robust_transform>);
  module.def("robust_split", apply_rpca<robust_split>);
  module.def("robust_scores", apply_rpca<robust_scores>);
  module.def("fit_strokes", call_fit_strokes);
  module.def("stroke_features", call_stroke_features);
}

}  // namespace lnrsi::python
