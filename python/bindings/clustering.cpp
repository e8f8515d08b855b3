#include "clustering.hpp"

#include <array>
#include <atomic>

#include <nanobind/stl/filesystem.h>

#include "arrays.hpp"
#include "base/choices.hpp"
#include "bind.hpp"
#include "call.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/lnrsi.hpp"

namespace lnrsi::python {
namespace {

Parameters take_parameters(Call& call) {
  Parameters parameters;
  call.take("low_rank", parameters.low_rank, parse_low_rank);
  call.take("solver", parameters.solver, parse_solver);
  call.take("loss", parameters.loss, parse_loss);
  call.take("locality", parameters.locality);
  call.take("fit_weight", parameters.fit);
  call.take("clean", parameters.clean);
  call.take("neighbours", parameters.neighbours);
  call.take("rank", parameters.rank);
  call.take("affine", parameters.affine);
  call.take("tolerance", parameters.tolerance);
  call.take("max_iterations", parameters.max_iterations);
  call.take("l1_ratio", parameters.l1_ratio);
  call.take("zero_diagonal", parameters.zero_diagonal);
  call.take("unit_length", parameters.unit_length);
  return parameters;
}

Features features_named(const std::string& word) {
  return parse_choice<Features>("features", word, std::array{"raw", "strokes"});
}

nb::dict grouping_dict(Grouping& result, const char* command) {
  RunRecord run{.command = command,
                .sizes = {{"points", std::ssize(result.labels)}},
                .summary = std::move(result.summary)};
  run.count_groups(result.labels);
  nb::dict parts;
  parts["labels"] = to_array(std::move(result.labels));
  parts["representation"] = to_sparse(result.representation);
  parts["affinity"] = to_sparse(result.affinity);
  parts["embedding"] = to_array(std::move(result.embedding));
  parts["eigenvalues"] = to_array(std::move(result.eigenvalues));
  parts["outlier_scores"] = to_array(std::move(result.outlier_scores));
  parts["summary"] = to_summary(run);
  return parts;
}

nb::dict model_dict(Model model) {
  nb::dict parts;
  parts["parameters"] = to_dict(std::move(model.parameters));
  parts["exemplars"] = to_array(std::move(model.exemplars));
  parts["labels"] = to_array(std::move(model.labels));
  return parts;
}

Model model_from(const nb::dict& parts) {
  return {named_arrays_from(parts["parameters"]), float_matrix_from(parts["exemplars"]),
          vector_from<int>(parts["labels"])};
}

nb::dict call_cluster(const AnyMatrix& points, const nb::kwargs& keywords) {
  Call call(keywords);
  const ClusterOptions options = take_cluster_options(call);
  ClusterResult result;
  call.run([&] { take_over(result, cluster(view(points), options)); });
  return clustering_dict(result);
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

/// The parts are those of a canonical CSR matrix.
nb::dict call_cluster_graph(const Packed<float, 1>& weights, const Packed<int, 1>& columns,
                            const Packed<int, 1>& starts, Index width, const nb::kwargs& keywords) {
  Call call(keywords);
  const ClusterOptions options = take_cluster_options(call);
  const Eigen::Map<const Graph> affinity(starts.shape_ptr()[0] - 1, width, weights.shape_ptr()[0],
                                         starts.data(), columns.data(), weights.data());
  Grouping result;
  call.run([&] { take_over(result, cluster_graph(copy_graph(affinity), options)); });
  return grouping_dict(result, "cluster");
}

nb::dict call_segment_motion(const AnyMatrix& tracks, const nb::kwargs& keywords) {
  Call call(keywords);
  MotionOptions options{.parameters = take_parameters(call)};
  call.take("n_motions", options.k);
  call.take("refine", options.refine);
  call.take("outliers", options.outliers);
  call.take("seed", options.seed);
  Grouping result;
  call.run([&] { result = segment_motion(view(tracks), options); });
  return grouping_dict(result, "motion");
}

nb::list call_group_bases(const AnyMatrix& points, nb::handle groups, const nb::kwargs& keywords) {
  const Labels labels = vector_from<int>(groups);
  std::vector<Matrix> bases;
  Call(keywords).run([&] { bases = group_bases(view(points), labels); });
  nb::list arrays;
  for (Matrix& basis : bases) arrays.append(to_array(std::move(basis)));
  return arrays;
}

nb::object call_predict(const nb::dict& parts, const AnyMatrix& points,
                        const nb::kwargs& keywords) {
  const Model model = model_from(parts);
  Labels labels;
  Call(keywords).run([&] { labels = predict(model, view(points)); });
  return to_array(std::move(labels));
}

void call_save_model(const nb::dict& parts, const Path& path, const nb::kwargs& keywords) {
  const Model model = model_from(parts);
  Call(keywords).run([&] { save_model(model, path); });
}

nb::dict call_load_model(const Path& path, const nb::kwargs& keywords) {
  Model model;
  Call(keywords).run([&] { model = load_model(path); });
  return model_dict(std::move(model));
}

}  // namespace

ClusterOptions take_cluster_options(Call& call) {
  ClusterOptions options{.parameters = take_parameters(call)};
  call.take("n_clusters", options.k);
  call.take("method", options.method);
  call.take("features", options.features, features_named);
  call.take("image_shape", options.image_shape);
  call.take("outliers", options.outliers);
  call.take("keep_cleaned", options.keep_cleaned);
  call.take("seed", options.seed);
  return options;
}

nb::dict clustering_dict(ClusterResult& result) {
  nb::dict parts = grouping_dict(result, "cluster");
  parts["model"] = model_dict(std::move(result.model));
  parts["cleaned"] = result.cleaned.size() > 0 ? to_array(std::move(result.cleaned)) : nb::none();
  return parts;
}

void bind_clustering(nb::module_& module) {
  module.def("method_names", method_names);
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
