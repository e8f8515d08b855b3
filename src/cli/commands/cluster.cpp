#include "lnrsi/cluster.hpp"

#include "base/checks.hpp"
#include "cli/shared.hpp"
#include "cli/terminal.hpp"
#include "io/bytes/words.hpp"
#include "io/writers.hpp"
#include "linalg/sparse.hpp"
#include "report/report.hpp"

namespace lnrsi::cli {
namespace {

Features parse_features(const std::string& word) {
  if (word == "raw") return Features::raw;
  if (word == "strokes") return Features::strokes;
  throw InputError(io::cited(word) + " is neither raw nor strokes");
}

class ClusterCommand : public Command {
 public:
  ClusterCommand() : Command("cluster", "Group the points of a matrix or a set of images") {
    require("INPUT", "Files or image folders, stacked in order; - is standard input", inputs_);
    add("-k", "N", "The number of groups. Default: estimated", options_.k);
    add("--method", "NAME", io::listed(method_names()), options_.method);
    add({"--features", "NAME", "raw, or strokes for handwriting and line shapes",
         [this](auto& word) { options_.features = parse_features(word); }});
    flag("--outliers", "Give the label -1 to points that fit no group", options_.outliers);
    flag("--precomputed", "The input is an affinity matrix", precomputed_);
    flag("--distances", "The input is a matrix of distances", reading_.distances);
    add_input_options(*this, reading_);
    add_image_shape_option(*this, reading_);
    add_truth_option(*this, reading_);
    label_paths_.add_options(*this);
    graph_paths_.add_options(*this);
    add("--cleaned", "FILE", "The data after cleaning, as .npy or .csv", cleaned_);
    add("--bases", "FILE", "An orthonormal basis for each group, as .npz", bases_);
    add("--save-model", "FILE", "A model for lnrsi predict, as .npz", model_);
    add_report_option(*this, report_);
    Parameters& parameters = options_.parameters;
    add_model_options(*this, parameters);
    add("--l1-ratio", "X", "ssc: the l1 share of the elastic net", parameters.l1_ratio);
    toggle("zero-diagonal", "lsr: no point represents itself", parameters.zero_diagonal);
    toggle("unit-length", "Scale the points to length 1 first", parameters.unit_length);
    add_run_options();
  }

  void run() override {
    options_.seed = seed;
    options_.keep_cleaned = !cleaned_.empty();
    Outputs outputs(inputs_, reading_);
    label_paths_.add_to(outputs, result_, data_.names);
    graph_paths_.add_to(outputs, result_);
    outputs.add_matrix(cleaned_, [&] { return Points(result_.cleaned); });
    outputs.add(bases_, [&](auto& file) {
      io::write_bases(file, group_bases(data_.points(), result_.labels));
    });
    outputs.add(model_, [&](auto& file) { io::write_model(file, result_.model); });
    RunRecord run = start_record(*this, inputs_);
    outputs.add_summary(json, run);
    outputs.add(report_, [&](auto& file) {
      file.write(report::grouping_page(run, result_,
                                       {.images = data_.points(),
                                        .image_shape = data_.image_shape,
                                        .names = data_.names,
                                        .truth = data_.truth ? &*data_.truth : nullptr}));
    });

    precomputed_ || reading_.distances ? cut_graph(run) : cluster_points(run);
    record_summary(run, result_.summary);
    record_labels(run, result_.labels, data_.truth);
    outputs.commit();
    print_summary(run, quiet);
  }

 private:
  void cluster_points(RunRecord& run) {
    data_ = read_as_stage(run, [&] { return read_points(inputs_, reading_); });
    record_sizes(run, data_.points());
    options_.image_shape = data_.image_shape;
    take_over(result_, cluster(data_.points(), options_));
  }

  void cut_graph(RunRecord& run) {
    refuse({"--method", "--features", "--image-shape", "--grey", "--transpose", "--representation",
            "--cleaned", "--bases", "--save-model"},
           "a precomputed affinity");
    check_usable(options_.parameters, {}, "a precomputed affinity");
    if (inputs_.size() > 1) throw InputError("--precomputed takes one input");
    GraphDataset graph = read_as_stage(run, [&] { return read_graph(inputs_[0], reading_); });
    run.sizes = {{"points", graph.graph.rows()}};
    data_.names = std::move(graph.names);
    data_.truth = std::move(graph.truth);
    take_over<Grouping>(result_, cluster_graph(std::move(graph.graph), options_));
  }

  std::vector<Path> inputs_;
  ReadOptions reading_;
  ClusterOptions options_;
  bool precomputed_ = false;
  LabelPaths label_paths_;
  GraphPaths graph_paths_;
  Path cleaned_;
  Path bases_;
  Path model_;
  Path report_;
  Dataset data_;
  ClusterResult result_;
};

}  // namespace

std::unique_ptr<Command> cluster_command() { return std::make_unique<ClusterCommand>(); }

}  // namespace lnrsi::cli
