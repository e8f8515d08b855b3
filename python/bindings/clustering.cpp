#include <nanobind/stl/filesystem.h>

#include "arrays.hpp"
#include "bind.hpp"
#include "call.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/lnrsi.hpp"
#include "runtime/text.hpp"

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
  if (word == "raw") return Features::raw;
  if (word == "strokes") return Features::strokes;
  throw InputError(text("features is '", word, "', but must be one of raw, strokes"));
}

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

nb::dict clustering_dict(ClusterResult& result) {
  nb::dict parts = grouping_dict(result, "cluster");
  parts["model"] = model_dict(std::move(result.model));
  parts["cleaned"] = result.cleaned.size() > 0 ? to_array(std::move(result.cleaned)) : nb::none();
  return parts;
}

nb::dict call_cluster(const AnyMatrix& points, const nb::kwargs& keywords) {
  Call call(keywords);
  const ClusterOptions options = take_cluster_options(call);
  ClusterResult result;
  call.run([&] { take_over(result, cluster(view(points), options)); });
  return clustering_dict(result);
}

/// The parts are those of a CSR matrix that SciPy has checked, sorted and summed.
nb::dict call_cluster_graph(const Packed<float, 1>& weights, const Packed<int, 1>& columns,
                            const Packed<int, 1>& starts, Index width, const nb::kwargs& keywords) {
  Call call(keywords);
  const ClusterOptions options = take_cluster_options(call);
  const Eigen::Map<const Graph> affinity(starts.shape_ptr()[0] - 1, width, weights.shape_ptr()[0],
                                         starts.data(), columns.data(), weights.data());
  Grouping result;
  call.run([&] { take_over(result, cluster_graph(affinity, options)); });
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

nb::object call_planning_rows(Index n, const nb::kwargs& keywords) {
  Call call(keywords);
  const ClusterOptions options = take_cluster_options(call);
  std::vector<Index> rows;
  call.run([&] { rows = planning_rows(n, options); });
  return to_array(std::move(rows));
}

Plan call_plan_clustering(const AnyMatrix& sample, Index n, const nb::kwargs& keywords) {
  Call call(keywords);
  const ClusterOptions options = take_cluster_options(call);
  Plan plan;
  call.run([&] { plan = plan_clustering(view(sample), n, options); });
  return plan;
}

nb::object call_embed_points(nb::handle arrays, const AnyMatrix& points,
                             const nb::kwargs& keywords) {
  const NamedArrays parameters = named_arrays_from(arrays);
  MatrixF embedded;
  Call(keywords).run([&] { embedded = embed_points(parameters, view(points)); });
  return to_array(std::move(embedded));
}

template <typename Scalar>
Eigen::Map<const RowMatrix<Scalar>> mapped(const Packed<Scalar, 2>& array) {
  return {array.data(), array.shape_ptr()[0], array.shape_ptr()[1]};
}

/// Keeps the coordinates alive for the builder that reads them.
class HeldBuilder {
 public:
  HeldBuilder(nb::handle arrays, Packed<float, 2> embedded, std::uint64_t seed,
              const nb::kwargs& keywords)
      : embedded_(std::move(embedded)) {
    const NamedArrays parameters = named_arrays_from(arrays);
    Call(keywords).run([&] { builder_.emplace(parameters, mapped(embedded_), seed); });
  }

  [[nodiscard]] nb::object search_order() const { return to_array(builder_->search_order()); }

  [[nodiscard]] nb::tuple rows(nb::handle listed, const nb::kwargs& keywords) const {
    std::vector<int> points = vector_from<int>(listed);
    GraphRows rows;
    Call(keywords).run([&] { rows = builder_->rows_of(std::move(points)); });
    const Convergence& end = rows.convergence;
    return nb::make_tuple(to_array(std::move(rows.original)), to_array(std::move(rows.neighbours)),
                          to_array(std::move(rows.weights)), static_cast<int>(end.status),
                          end.iterations, end.objective, end.primal_residual, end.dual_residual);
  }

 private:
  Packed<float, 2> embedded_;
  std::optional<GraphBuilder> builder_;
};

/// The inverse of HeldBuilder::rows.
GraphRows graph_rows_from(nb::handle parts) {
  return {vector_from<int>(parts[0]),
          mapped(nb::cast<Packed<int, 2>>(parts[1])),
          float_matrix_from(parts[2]),
          {static_cast<Status>(nb::cast<int>(parts[3])), nb::cast<int>(parts[4]),
           nb::cast<double>(parts[5]), nb::cast<double>(parts[6]), nb::cast<double>(parts[7])}};
}

/// Empties `sent`, so that the rows are never held three times.
GraphRows joined_rows(nb::list& sent, nb::handle order) {
  std::vector<GraphRows> blocks;
  for (const nb::handle parts : sent) blocks.push_back(graph_rows_from(parts));
  sent.clear();
  return join_graph_rows(blocks, vector_from<int>(order));
}

nb::dict call_finish_clustering(const Plan& plan, const Packed<float, 2>& embedded, nb::list blocks,
                                nb::handle order, const nb::kwargs& keywords) {
  Call call(keywords);
  const ClusterOptions options = take_cluster_options(call);
  const GraphRows rows = joined_rows(blocks, order);
  ClusterResult result;
  call.run([&] { take_over(result, finish_clustering(plan, mapped(embedded), rows, options)); });
  return clustering_dict(result);
}

}  // namespace

void bind_clustering(nb::module_& module) {
  module.def("method_names", method_names);
  module.def("cluster", call_cluster);
  module.def("cluster_graph", call_cluster_graph);
  module.def("segment_motion", call_segment_motion);
  module.def("group_bases", call_group_bases);
  module.def("predict", call_predict);
  module.def("save_model", call_save_model);
  module.def("load_model", call_load_model);

  nb::class_<Plan>(module, "Plan").def_prop_ro("parameters", [](const Plan& plan) {
    return to_dict(plan.parameters);
  });
  nb::class_<HeldBuilder>(module, "GraphBuilder")
      .def(nb::init<nb::handle, Packed<float, 2>, std::uint64_t, const nb::kwargs&>())
      .def("search_order", &HeldBuilder::search_order)
      .def("rows", &HeldBuilder::rows);
  module.def("planning_rows", call_planning_rows);
  module.def("plan_clustering", call_plan_clustering);
  module.def("embed_points", call_embed_points);
  module.def("finish_clustering", call_finish_clustering);
}

}  // namespace lnrsi::python
