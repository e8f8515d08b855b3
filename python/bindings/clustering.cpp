#include "clustering.hpp"

#include <algorithm>
#include <atomic>

#include <nanobind/stl/filesystem.h>

#include "arrays.hpp"
#include "base/parameter_list.hpp"
#include "bind.hpp"
#include "call.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/lnrsi.hpp"

namespace lnrsi::python {
namespace {

void take_parameters(Call& call, Parameters& parameters) {
  for_each_parameter(parameters,
                     [&]<typename Value>(std::string option, std::optional<Value>& field) {
                       std::ranges::replace(option, '-', '_');
                       if (option == "fit") option = "fit_weight";
                       if constexpr (std::is_enum_v<Value>) {
                         call.take(option.c_str(), field, parse_parameter<Value>);
                       } else {
                         call.take(option.c_str(), field);
                       }
                     });
}

nb::dict grouping_dict(Grouping& result, const char* command,
                       std::optional<ClusterOptions> options = {}) {
  RunRecord run{.command = command,
                .sizes = {{"points", std::ssize(result.labels)}},
                .summary = std::move(result.summary),
                .options = std::move(options)};
  run.count_groups(result.labels);
  nb::dict parts;
  parts["labels"] = to_array(std::move(result.labels));
  parts["representation"] = to_sparse(result.representation);
  parts["affinity"] = to_sparse(result.affinity);
  parts["embedding"] = to_array(std::move(result.embedding));
  parts["eigenvalues"] = to_array(std::move(result.eigenvalues));
  parts["outlier_scores"] = to_array(std::move(result.outlier_scores));
  parts["confidence"] = to_array(std::move(result.confidence));
  parts["centres"] = to_array(std::move(result.centres));
  parts["summary"] = to_summary(run);
  return parts;
}

nb::dict model_dict(Model model) {
  nb::dict parts;
  parts["features"] = model.features();
  parts["parameters"] = to_dict(std::move(model.parameters));
  parts["exemplars"] = to_array(std::move(model.exemplars));
  parts["labels"] = to_array(std::move(model.labels));
  parts["members"] = to_array(std::move(model.members));
  parts["confidence"] = to_array(std::move(model.confidence));
  parts["reach"] = to_array(std::move(model.reach));
  parts["columns"] =
      nb::make_tuple(to_texts(model.columns.names), to_text_lists(model.columns.categories));
  return parts;
}

VectorF floats_from(nb::handle array) {
  const auto values = nb::cast<Packed<float, 1>>(array);
  return Eigen::Map<const VectorF>(values.data(), static_cast<Index>(values.size()));
}

Model model_from(const nb::dict& parts) {
  Model model{named_arrays_from(parts["parameters"]), float_matrix_from(parts["exemplars"]),
              vector_from<int>(parts["labels"])};
  if (!parts.contains("columns")) return model;  // A pickle of format version 1.
  model.members = vector_from<int>(parts["members"]);
  model.confidence = floats_from(parts["confidence"]);
  model.reach = floats_from(parts["reach"]);
  model.columns = columns_from(parts["columns"]);
  return model;
}

nb::dict call_cluster(nb::handle matrix, const nb::kwargs& keywords) {
  Call call(keywords);
  const Points points = points_from(matrix);
  ClusterOptions options = take_cluster_options(call);
  ClusterResult result;
  call.run([&] { take_over(result, cluster(points, options)); });
  return clustering_dict(result, std::move(options));
}

/// Whether the parts make a CSR matrix in which every row's columns ascend. SciPy would check that
/// on one thread.
bool is_canonical_csr(const Packed<int, 1>& columns, const Packed<int, 1>& starts, Index width,
                      const nb::kwargs& keywords) {
  const auto entries = static_cast<Index>(columns.size());
  const Index rows = static_cast<Index>(starts.size()) - 1;
  if (rows < 0 || starts(0) != 0 || starts(rows) != entries) return false;
  std::atomic<bool> canonical = true;
  Call(keywords).run([&] {
    parallel_each(rows, kGraphBlock, [&](Index i) {
      bool sound = starts(i) >= 0 && starts(i) <= starts(i + 1) && starts(i + 1) <= entries;
      for (int at = starts(i), last = -1; sound && at < starts(i + 1); last = columns(at++)) {
        sound = columns(at) > last && columns(at) < width;
      }
      if (!sound && canonical) canonical = false;
    });
  });
  return canonical;
}

nb::dict call_cluster_graph(nb::handle matrix, const nb::kwargs& keywords) {
  Call call(keywords);
  const Points affinity = points_from(matrix);
  ClusterOptions options = take_cluster_options(call);
  options.method = kPrecomputed;
  Grouping result;
  call.run([&] { take_over(result, cluster_graph(sparse_copy(affinity), options)); });
  return grouping_dict(result, "cluster", std::move(options));
}

nb::list call_group_levels(nb::handle matrix, nb::handle labels, nb::handle centres,
                           const nb::kwargs& keywords) {
  const Points affinity = points_from(matrix);
  Grouping grouping{.labels = vector_from<int>(labels), .centres = float_matrix_from(centres)};
  std::vector<Labels> levels;
  Call(keywords).run([&] {
    take_over(grouping.affinity, sparse_copy(affinity));
    levels = group_levels(grouping);
  });
  nb::list arrays;
  for (Labels& level : levels) arrays.append(to_array(std::move(level)));
  return arrays;
}

nb::list call_profile_groups(nb::handle matrix, nb::handle groups, nb::handle columns,
                             const nb::kwargs& keywords) {
  const Points points = points_from(matrix);
  const Labels labels = vector_from<int>(groups);
  const ProfileOptions options{columns_from(columns)};
  std::vector<Trait> traits;
  Call(keywords).run([&] { traits = profile_groups(points, labels, options); });
  nb::list rows;
  for (const auto& [group, feature, effect, mean, others, is_category] : traits)
    rows.append(nb::make_tuple(group, to_text(feature), effect, mean, others));
  return rows;
}

nb::dict call_segment_motion(nb::handle given, const nb::kwargs& keywords) {
  Call call(keywords);
  MotionOptions options;
  take_parameters(call, options.parameters);
  call.take("n_motions", options.k);
  call.take("refine", options.refine);
  call.take("outliers", options.outliers);
  call.take("seed", options.seed);
  Grouping result;
  const Points tracks = points_from(given);
  call.run([&] { result = segment_motion(tracks, options); });
  return grouping_dict(result, "motion");
}

nb::list call_group_bases(nb::handle matrix, nb::handle groups, const nb::kwargs& keywords) {
  const Points points = points_from(matrix);
  const Labels labels = vector_from<int>(groups);
  std::vector<Matrix> bases;
  Call(keywords).run([&] { bases = group_bases(points, labels); });
  nb::list arrays;
  for (Matrix& basis : bases) arrays.append(to_array(std::move(basis)));
  return arrays;
}

nb::dict call_predict(const nb::dict& parts, nb::handle matrix, const nb::kwargs& keywords) {
  Call call(keywords);
  const Model model = model_from(parts);
  const Points points = points_from(matrix);
  PredictOptions options{columns_from(call.pop("columns"))};
  call.take("pixels", options.pixels);
  call.take("keep_probabilities", options.keep_probabilities);
  Prediction found;
  call.run([&] { found = predict_in_full(model, points, options); });
  nb::dict result;
  result["labels"] = to_array(std::move(found.labels));
  result["probabilities"] = to_array(std::move(found.probabilities));
  result["notes"] = to_texts(found.summary.notes);
  return result;
}

nb::object call_save_model(const nb::dict& parts, const Path& path, const nb::kwargs& keywords) {
  const Model model = model_from(parts);
  RunRecord run;
  Call(keywords).run([&] { run.summary = save_model(model, path); });
  return to_summary(run);
}

nb::dict call_load_model(const Path& path, const nb::kwargs& keywords) {
  Model model;
  Call(keywords).run([&] { model = load_model(path); });
  return model_dict(std::move(model));
}

}  // namespace

ClusterOptions take_cluster_options(Call& call) {
  std::optional<std::string> like;
  call.take("like", like);
  ClusterOptions options = like ? options_like(*like) : ClusterOptions();
  take_parameters(call, options.parameters);
  call.take("n_clusters", options.k);
  call.take("method", options.method);
  call.take("features", options.features, parse_features);
  call.take("image_shape", options.image_shape);
  call.take("outliers", options.outliers);
  call.take("keep_cleaned", options.keep_cleaned);
  call.take("seed", options.seed);
  call.take("space", options.space);
  call.take("graph", options.graph);
  call.take("cut", options.cut);
  call.take("pixels", options.pixels);
  call.take("keep_points", options.keep_points);
  options.columns = columns_from(call.pop("columns"));
  if (const nb::object known = call.pop("known"); !known.is_none())
    options.known = vector_from<int>(known);
  return options;
}

nb::dict clustering_dict(ClusterResult& result, ClusterOptions options) {
  nb::dict parts = grouping_dict(result, "cluster", std::move(options));
  parts["model"] = model_dict(std::move(result.model));
  parts["cleaned"] = result.cleaned.size() > 0 ? to_array(std::move(result.cleaned)) : nb::none();
  return parts;
}

void bind_clustering(nb::module_& module) {
  module.def("method_names", method_names);
  module.def("method_options", [](const std::string& method) { return method_options(method); });
  module.def("group_levels", call_group_levels);
  module.def("profile_groups", call_profile_groups);
  module.def("cluster", call_cluster);
  module.def("is_canonical_csr", is_canonical_csr);
  module.def("cluster_graph", call_cluster_graph);
  module.def("segment_motion", call_segment_motion);
  module.def("group_bases", call_group_bases);
  module.def("predict", call_predict);
  module.def("save_model", call_save_model);
  module.def("load_model", call_load_model);
}

}  // namespace lnrsi::python
