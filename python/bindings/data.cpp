#include <nanobind/stl/filesystem.h>

#include "arrays.hpp"
#include "base/text.hpp"
#include "bind.hpp"
#include "call.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/distances.hpp"
#include "lnrsi/io.hpp"
#include "lnrsi/score.hpp"
#include "lnrsi/synth.hpp"

namespace lnrsi::python {
namespace {

char decimal_mark_from(const std::string& word) {
  if (word == "." || word == ",") return word[0];
  throw InputError(text("decimal is '", word, "', but must be '.' or ','"));
}

ReadOptions take_read_options(Call& call) {
  ReadOptions options;
  call.take("var", options.variables);
  call.take("truth", options.truth);
  call.take("transpose", options.transpose);
  call.take("image_shape", options.image_shape);
  call.take("grey", options.grey);
  call.take("known", options.known);
  call.take("missing", options.missing);
  call.take("keep_sparse", options.keep_sparse);
  call.take("categories", options.categories);
  call.take("pixels", options.pixels);
  call.take("distances", options.distances);
  call.take("header", options.table.header);
  call.take("decimal", options.table.decimal_mark, decimal_mark_from);
  call.take("columns", options.table.columns);
  call.take("ignore", options.table.ignore);
  return options;
}

/// What points and graphs have in common.
template <typename Read>
nb::dict described(Read& read) {
  nb::dict parts;
  parts["target"] = read.truth ? to_array(std::move(read.truth->labels)) : nb::none();
  parts["target_names"] = read.truth ? to_texts(read.truth->names) : nb::list();
  parts["known"] = read.known ? to_array(std::move(read.known->labels)) : nb::none();
  parts["known_names"] = read.known ? to_texts(read.known->words) : nb::list();
  parts["names"] = to_texts(read.names);
  parts["notes"] = to_texts(read.notes);
  return parts;
}

nb::object to_pair(std::optional<ImageShape> shape) {
  return shape ? nb::object(nb::make_tuple(shape->height, shape->width)) : nb::none();
}

nb::dict dataset_dict(Dataset& read) {
  nb::dict parts = described(read);
  const nb::object stored =
      std::visit([](auto& values) { return to_array(std::move(values)); }, read.values);
  parts["data"] = read.sparse       ? to_sparse(*read.sparse)
                  : read.transposed ? nb::object(stored.attr("T"))
                                    : stored;
  parts["feature_names"] = to_texts(read.feature_names);
  parts["categories"] = to_text_lists(read.categories);
  parts["image_shape"] = to_pair(read.image_shape);
  parts["pixel_grid"] = to_pair(read.pixel_grid);
  return parts;
}

nb::dict call_read_points(const std::vector<Path>& inputs, const nb::kwargs& keywords) {
  Call call(keywords);
  const ReadOptions options = take_read_options(call);
  Dataset read;
  call.run([&] { read = read_points(inputs, options); });
  return dataset_dict(read);
}

nb::dict call_read_tracks(const Path& input, const nb::kwargs& keywords) {
  Call call(keywords);
  const ReadOptions options = take_read_options(call);
  Dataset read;
  call.run([&] { read = read_tracks(input, options); });
  return dataset_dict(read);
}

nb::dict call_read_graph(const Path& input, const nb::kwargs& keywords) {
  Call call(keywords);
  const ReadOptions options = take_read_options(call);
  GraphDataset read;
  call.run([&] { read = read_graph(input, options); });
  nb::dict parts = described(read);
  parts["data"] = to_sparse(read.graph);
  return parts;
}

nb::tuple call_read_labels(const Path& source, const nb::kwargs& keywords) {
  NamedLabels read;
  Call(keywords).run([&] { read = read_labels(source.string()); });
  return nb::make_tuple(to_array(std::move(read.labels)), to_texts(read.names));
}

void call_save_label_map(nb::handle labels, Index height, Index width, const Path& path) {
  save_label_map(vector_from<int>(labels), {height, width}, path);
}

nb::object call_affinity_from_distances(nb::handle matrix, const nb::kwargs& keywords) {
  const Points distances = points_from(matrix);
  Graph affinity;
  Call(keywords).run([&] { take_over(affinity, affinity_from_distances(distances)); });
  return to_sparse(affinity);
}

nb::tuple call_score(nb::handle found, nb::handle known, const nb::kwargs& keywords) {
  const Labels labels = vector_from<int>(found);
  const Labels truth = vector_from<int>(known);
  Score result;
  Call(keywords).run([&] { result = score(labels, truth); });
  return nb::make_tuple(result.error, result.nmi, result.ari);
}

Damage take_damage(Call& call) {
  Damage damage;
  call.take("noise", damage.noise);
  call.take("corrupted_points", damage.corrupted_points);
  call.take("corruption", damage.corruption);
  call.take("corrupted_entries", damage.corrupted_entries);
  call.take("occluded", damage.occluded);
  call.take("occlusion", damage.occlusion);
  call.take("image_shape", damage.image_shape);
  call.take("outliers", damage.outliers);
  call.take("missing", damage.missing);
  return damage;
}

nb::tuple generated(Call& call, const std::function<Synthetic()>& make) {
  Synthetic made;
  call.run([&] { made = make(); });
  return nb::make_tuple(to_array(std::move(made.points)), to_array(std::move(made.labels)));
}

nb::tuple call_make_subspaces(const nb::kwargs& keywords) {
  Call call(keywords);
  SubspaceOptions options{.damage = take_damage(call)};
  call.take("n_samples", options.points);
  call.take("n_clusters", options.k);
  call.take("dimension", options.dimension);
  call.take("n_features", options.features);
  call.take("arrangement", options.arrangement, parse_arrangement);
  call.take("shared", options.shared);
  call.take("seed", options.seed);
  return generated(call, [&] { return make_subspaces(options); });
}

nb::tuple call_make_damaged(const AnyMatrix& points, nb::handle known, const nb::kwargs& keywords) {
  Call call(keywords);
  const Labels labels = vector_from<int>(known);
  const Damage damage = take_damage(call);
  std::uint64_t seed = 0;
  call.take("seed", seed);
  return generated(call, [&] { return make_damaged(view(points), labels, damage, seed); });
}

nb::tuple call_make_scene(const nb::kwargs& keywords) {
  Call call(keywords);
  SceneOptions options;
  call.take("n_tracks", options.points);
  call.take("n_motions", options.k);
  call.take("n_frames", options.frames);
  call.take("noise", options.noise);
  call.take("perspective", options.perspective);
  call.take("broken", options.broken);
  call.take("outliers", options.outliers);
  call.take("seed", options.seed);
  return generated(call, [&] { return make_scene(options); });
}

}  // namespace

void bind_data(nb::module_& module) {
  module.def("read_points", call_read_points);
  module.def("read_tracks", call_read_tracks);
  module.def("read_graph", call_read_graph);
  module.def("read_labels", call_read_labels);
  module.def("save_label_map", call_save_label_map);
  module.def("affinity_from_distances", call_affinity_from_distances);
  module.def("score", call_score);
  module.def("make_subspaces", call_make_subspaces);
  module.def("make_damaged", call_make_damaged);
  module.def("make_scene", call_make_scene);
}

}  // namespace lnrsi::python
