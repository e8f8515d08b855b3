#include "lnrsi/cluster.hpp"

#include <algorithm>

#include "base/groups.hpp"
#include "cli/shared.hpp"
#include "cli/terminal.hpp"
#include "cluster/ready_graph.hpp"
#include "io/bytes/words.hpp"
#include "io/names.hpp"
#include "io/writers.hpp"
#include "linalg/sparse.hpp"
#include "report/report.hpp"

namespace lnrsi::cli {
namespace {

std::optional<std::string> methods_that_take(const std::string& option) {
  std::vector<std::string> takers = method_names();
  const std::size_t all = takers.size();
  std::erase_if(takers, [&](const std::string& method) {
    return std::ranges::count(method_options(method), option) == 0;
  });
  return takers.size() == all ? "" : " (" + io::listed(takers) + ")";
}

class ClusterCommand : public Command {
 public:
  ClusterCommand() : Command("cluster", "Group the points of a matrix or a set of images") {
    require("INPUT", "Files or image folders, stacked in order; - is standard input", inputs_);
    // First, since options are set in this order and the others override what it brings.
    add({"--like", "FILE", "Repeat the run that wrote this --json: its candidates, k and options",
         [this](auto& word) { repeat(word); }});
    add("-k", "N", "The number of groups. Default: estimated", options_.k);
    add("--method", "NAME", io::listed(method_names()), options_.method);
    add({"--features", "NAME", "raw, or strokes for handwriting and line shapes",
         [this](auto& word) { options_.features = parse_features(word); }});
    flag("--outliers", "Give the label -1 to points that fit no group", options_.outliers);
    flag("--precomputed", "The input is an affinity matrix", precomputed_);
    flag("--distances", "The input is a matrix of distances", reading_.distances);
    add_known_option(*this, reading_);
    section("Candidates (those that suit the data are tried, unless one is named)");
    add("--space", "NAME", io::listed(space_names()) + *methods_that_take("space"), options_.space);
    add("--graph", "NAME", io::listed(graph_names()) + *methods_that_take("graph"), options_.graph);
    add("--cut", "NAME", io::listed(cut_names()), options_.cut);
    add_input_options(*this, reading_);
    add_image_shape_option(*this, reading_);
    add_pixels_option(*this, reading_);
    add("--feature-names", "FILE", "The features' names, such as a vocabulary, one on each line",
        feature_names_);
    add_truth_option(*this, reading_);
    label_paths_.add_options(*this);
    add("--tree", "FILE", "Nested labellings, a column for each level, as CSV", tree_);
    add("--profile", "FILE", "The features that set each group apart, as CSV", profile_);
    add("--map", "FILE", "With --pixels: the labels as a PNG picture", map_);
    graph_paths_.add_options(*this);
    add("--cleaned", "FILE", "The data after cleaning, as .npy or .csv", cleaned_);
    add("--bases", "FILE", "An orthonormal basis for each group, as .npz", bases_);
    add("--save-model", "FILE", "A model for lnrsi predict, as .npz", model_);
    flag("--keep-points", "The model holds the points themselves, not averages",
         options_.keep_points);
    add_report_option(*this, report_);
    add_model_options(*this, options_.parameters, methods_that_take);
    add_run_options();
  }

  void run() override {
    options_.seed = seed;
    options_.keep_cleaned = !cleaned_.empty();
    options_.keep_graphs = !graph_paths_.affinity.empty() || !graph_paths_.representation.empty() ||
                           !tree_.empty() || !report_.empty();
    if (model_.empty()) refuse({"--keep-points"}, "a run without --save-model");
    std::vector<Path> sources = inputs_;
    for (const Path& path : {like_, feature_names_}) {
      if (!path.empty()) sources.push_back(path);
    }
    Outputs outputs(sources, reading_);
    label_paths_.add_to(outputs, result_, data_.names);
    graph_paths_.add_to(outputs, result_);
    outputs.add(tree_, [&](auto& file) { io::write_levels(file, levels_); });
    outputs.add(profile_, [&](auto& file) { io::write_profile(file, traits_); });
    outputs.add(map_, [&](auto& file) {
      file.write(io::label_map_png(result_.labels, *data_.pixel_grid));
    });
    outputs.add_matrix(cleaned_, [&] { return Points(result_.cleaned); });
    outputs.add(bases_, [&](auto& file) {
      io::write_bases(file, labels_in_use(result_.labels),
                      group_bases(data_.points(), result_.labels));
    });
    outputs.add(model_, [&](auto& file) { io::write_model(file, result_.model); });
    RunRecord run = start_record(*this, inputs_);
    outputs.add_summary(json, run);
    outputs.add(report_, [&](auto& file) {
      file.write(report::grouping_page(run, result_,
                                       {.points = data_.points(),
                                        .columns = data_.columns(),
                                        .image_shape = data_.image_shape,
                                        .pixel_grid = data_.pixel_grid,
                                        .names = data_.names,
                                        .truth = data_.truth ? &*data_.truth : nullptr,
                                        .levels = levels_}));
    });

    precomputed_ || reading_.distances ? cut_graph(run) : cluster_points(run);
    if (!tree_.empty() || !report_.empty()) levels_ = group_levels(result_);
    if (!model_.empty()) result_.model = model_to_save(result_.model, result_.summary);
    run.options = std::move(options_);
    record_summary(run, result_.summary);
    record_labels(run, result_.labels, data_.truth);
    outputs.commit();
    print_summary(run, quiet);
  }

 private:
  void repeat(const std::string& word) {
    parse_value(word, like_);
    options_ = read_options_like(like_);
    seed = options_.seed;
    precomputed_ = options_.method == kPrecomputed;
  }

  void take_known(std::optional<KnownLabels>& known, RunRecord& run) {
    if (!known) return;
    options_.known = std::move(known->labels);
    run.known_words = std::move(known->words);
  }

  void cluster_points(RunRecord& run) {
    reading_.keep_sparse = true;
    data_ = read_as_stage(run, [&] { return read_points(inputs_, reading_); });
    const Points points = data_.points();
    if (!data_.pixel_grid) refuse({"--map"}, "points that are not pixels; add --pixels");
    if (!feature_names_.empty())
      data_.feature_names = io::read_names(feature_names_, points.cols());
    record_sizes(run, points);
    take_known(data_.known, run);
    options_.image_shape = data_.image_shape;
    options_.pixels = data_.pixel_grid;
    options_.columns = data_.columns();
    const bool too_few = points.rows() < options_.k.value_or(1);
    explain_refusal(too_few, data_, [&] { take_over(result_, cluster(points, options_)); });
    if (!profile_.empty()) traits_ = profile_groups(points, result_.labels, {options_.columns});
  }

  void cut_graph(RunRecord& run) {
    refuse({"--method", "--features", "--image-shape", "--pixels", "--feature-names", "--grey",
            "--transpose", "--representation", "--profile", "--map", "--cleaned", "--bases",
            "--save-model"},
           "a precomputed affinity");
    check_graph_options(options_);
    options_.method = kPrecomputed;
    if (inputs_.size() > 1) throw InputError("--precomputed takes one input");
    GraphDataset graph = read_as_stage(run, [&] { return read_graph(inputs_[0], reading_); });
    run.sizes = {{"points", graph.graph.rows()}};
    data_.names = std::move(graph.names);
    data_.truth = std::move(graph.truth);
    take_known(graph.known, run);
    take_over<Grouping>(result_, cluster_graph(std::move(graph.graph), options_));
  }

  std::vector<Path> inputs_;
  ReadOptions reading_;
  ClusterOptions options_;
  bool precomputed_ = false;
  LabelPaths label_paths_;
  GraphPaths graph_paths_;
  Path like_;
  Path feature_names_;
  Path tree_;
  Path profile_;
  Path map_;
  Path cleaned_;
  Path bases_;
  Path model_;
  Path report_;
  Dataset data_;
  ClusterResult result_;
  std::vector<Labels> levels_;
  std::vector<Trait> traits_;
};

}  // namespace

std::unique_ptr<Command> cluster_command() { return std::make_unique<ClusterCommand>(); }

}  // namespace lnrsi::cli
