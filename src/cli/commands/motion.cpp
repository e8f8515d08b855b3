#include "lnrsi/motion.hpp"

#include "cli/shared.hpp"
#include "cli/terminal.hpp"
#include "io/contents.hpp"
#include "io/writers.hpp"
#include "runtime/checks.hpp"

namespace lnrsi::cli {
namespace {

class MotionCommand : public Command {
 public:
  MotionCommand() : Command("motion", "Group feature tracks by rigid motion") {
    require("INPUT", "Tracks, a video or a folder of frames; several need -o DIR", inputs_);
    add("-k", "N", "The number of motions, once or once for each input. Default: estimated", k_);
    flag("--outliers", "Give the label -1 to mistracked points", options_.outliers);
    flag("--no-refine", "Keep the spectral groups as they are", options_.refine, false);
    add_input_options(*this, reading_);
    add_truth_option(*this, reading_);
    label_paths_.add_options(*this);
    graph_paths_.add_options(*this);
    add_model_options(*this, options_.parameters);
    add_run_options();
  }

  void run() override {
    options_.seed = seed;
    io::check_list_length(k_.size(), inputs_.size(), "-k");
    const Path& output = label_paths_.labels;
    const bool into_folder = !output.has_filename() || std::filesystem::is_directory(output);
    inputs_.size() > 1 || into_folder ? run_batch() : run_one();
  }

 private:
  [[nodiscard]] std::optional<int> k_for(std::size_t input) const {
    return k_.empty() ? std::nullopt : std::optional(k_[std::min(input, k_.size() - 1)]);
  }

  /// Checks here what the library would refuse later, to name the file in a batch.
  Dataset read_input(std::size_t input, RunRecord& run) const {
    const ReadOptions reading = io::options_for_input(reading_, input, inputs_.size());
    Dataset tracks = read_as_stage(run, [&] { return read_tracks(inputs_[input], reading); });
    const Points points = tracks.points();
    io::naming_file(inputs_[input], [&] {
      check_points(points, Missing::allowed);
      check_k(k_for(input), points.rows());
    });
    run.sizes = {{"points", points.rows()}, {"frames", points.cols() / 2}};
    return tracks;
  }

  void run_one() {
    Dataset tracks;
    Grouping result;
    RunRecord run = start_record(*this, inputs_);
    Outputs outputs(inputs_, reading_);
    label_paths_.add_to(outputs, result, tracks.names);
    graph_paths_.add_to(outputs, result);
    outputs.add_summary(json, run);

    tracks = read_input(0, run);
    options_.k = k_for(0);
    result = segment_motion(tracks.points(), options_);
    record_summary(run, result.summary);
    record_labels(run, result.labels, tracks.truth);
    outputs.commit();
    print_summary(run, quiet);
  }

  void run_batch() {
    refuse({"--table", "--affinity", "--representation", "--cleaned", "--bases", "--report",
            "--save-tracks", "--save-video"},
           "a batch, which writes labels only");
    const Path& folder = label_paths_.labels;
    if (folder == "-") throw InputError("several inputs need -o DIR for their labels");
    std::vector<Grouping> results;
    std::vector<RunRecord> runs;
    Outputs outputs(inputs_, reading_);
    outputs.add_folder(folder);
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const Path stem = (inputs_[i].has_filename() ? inputs_[i] : inputs_[i].parent_path()).stem();
      outputs.add(folder / (stem.string() + ".txt"),
                  [&results, i](auto& file) { io::write_labels(file, results[i].labels); });
      runs.push_back(start_record(*this, {inputs_[i]}));
    }
    outputs.add(json, [&](auto& file) { file.write(summary_json(runs)); });

    std::vector<Dataset> tracks(inputs_.size());
    std::vector<MotionProblem> problems(inputs_.size());
    parallel_for(std::ssize(inputs_), [&](std::size_t i) {
      tracks[i] = read_input(i, runs[i]);
      problems[i] = {tracks[i].points(), k_for(i)};
    });
    results = segment_motions(problems, options_);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      record_summary(runs[i], results[i].summary);
      record_labels(runs[i], results[i].labels, tracks[i].truth);
    }
    outputs.commit();
    print_summary(runs, quiet);
  }

  std::vector<Path> inputs_;
  std::vector<int> k_;
  ReadOptions reading_;
  MotionOptions options_;
  LabelPaths label_paths_;
  GraphPaths graph_paths_;
};

}  // namespace

std::unique_ptr<Command> motion_command() { return std::make_unique<MotionCommand>(); }

}  // namespace lnrsi::cli
