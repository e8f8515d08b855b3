// The steps of the default method, for lnrsi.dask.

#include "lnrsi/stages.hpp"

#include "arrays.hpp"
#include "bind.hpp"
#include "clustering.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi::python {
namespace {

nb::object call_point_keys(nb::handle matrix, const nb::kwargs& keywords) {
  Call call(keywords);
  const Points points = points_from(matrix);
  const ClusterOptions options = take_cluster_options(call);
  std::vector<std::uint64_t> keys;
  call.run([&] { keys = point_keys(points, options); });
  return to_array(std::move(keys));
}

nb::object call_planning_rows(nb::handle all_keys, Index entries, const nb::kwargs& keywords) {
  Call call(keywords);
  const auto keys = vector_from<std::uint64_t>(all_keys);
  const ClusterOptions options = take_cluster_options(call);
  std::vector<Index> rows;
  call.run([&] { rows = planning_rows(keys, entries, options); });
  return to_array(std::move(rows));
}

Plan call_plan_clustering(nb::handle matrix, Index n, const nb::kwargs& keywords) {
  Call call(keywords);
  const Points sample = points_from(matrix);
  const ClusterOptions options = take_cluster_options(call);
  Plan plan;
  call.run([&] { plan = plan_clustering(sample, n, options); });
  return plan;
}

nb::object call_embed_points(nb::handle arrays, nb::handle matrix, const nb::kwargs& keywords) {
  const NamedArrays parameters = named_arrays_from(arrays);
  const Points points = points_from(matrix);
  MatrixF embedded;
  Call(keywords).run([&] { embedded = embed_points(parameters, points); });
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
    Call(keywords).run([&] {
      builder_.emplace(parameters, mapped(embedded_), seed, Execution(), Indexing::in_shares);
    });
  }

  [[nodiscard]] nb::list index_share(int step, int share, int shares,
                                     const nb::kwargs& keywords) const {
    IndexShare pieces;
    Call(keywords).run([&] { pieces = builder_->index_share(step, share, shares); });
    nb::list sent;
    for (auto& [numbers, values] : pieces) {
      sent.append(nb::make_tuple(to_array(std::move(numbers)), to_array(std::move(values))));
    }
    return sent;
  }

  void finish_index_step(int step, const nb::list& sent, const nb::kwargs& keywords) {
    std::vector<IndexShare> shares;
    for (const nb::handle pieces : sent) {
      IndexShare& share = shares.emplace_back();
      for (const nb::handle piece : pieces) {
        share.push_back({vector_from<int>(piece[0]), float_matrix_from(piece[1])});
      }
    }
    Call(keywords).run([&] { builder_->finish_index_step(step, shares); });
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
  return clustering_dict(result, options);
}

}  // namespace

void bind_stages(nb::module_& module) {
  nb::class_<Plan>(module, "Plan")
      .def_ro("is_complete", &Plan::is_complete)
      .def_prop_ro("parameters", [](const Plan& plan) { return to_dict(plan.parameters); });
  nb::class_<HeldBuilder>(module, "GraphBuilder")
      .def(nb::init<nb::handle, Packed<float, 2>, std::uint64_t, const nb::kwargs&>())
      .def("index_share", &HeldBuilder::index_share)
      .def("finish_index_step", &HeldBuilder::finish_index_step)
      .def("search_order", &HeldBuilder::search_order)
      .def("rows", &HeldBuilder::rows);
  module.attr("INDEX_STEPS") = kIndexSteps;
  module.def("seed_of", [](const nb::kwargs& keywords) {
    Call call(keywords);
    return take_cluster_options(call).seed;
  });
  module.def("point_keys", call_point_keys);
  module.def("planning_rows", call_planning_rows);
  module.def("plan_clustering", call_plan_clustering);
  module.def("embed_points", call_embed_points);
  module.def("finish_clustering", call_finish_clustering);
}

}  // namespace lnrsi::python
