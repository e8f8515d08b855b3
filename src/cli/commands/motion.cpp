#include "lnrsi/motion.hpp"

#include <algorithm>
#include <array>

#include "base/checks.hpp"
#include "cli/shared.hpp"
#include "cli/terminal.hpp"
#include "io/contents.hpp"
#include "io/footage.hpp"
#include "io/images.hpp"
#include "io/labels.hpp"
#include "io/writers.hpp"
#include "report/report.hpp"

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
    add_report_option(*this, report_);
    section("Video");
    add("--corners", "N", "The most points to follow at one time", tracking_.corners);
    add("--save-tracks", "FILE", "The tracks, as n x F x 2 .npy or n x 2F .csv", saved_tracks_);
    add("--save-video", "FILE", "The video with its points coloured by motion", saved_video_);
    add_model_options(*this, options_.parameters, [](const std::string& option) {
      return std::ranges::count(motion_options(), option) > 0 ? std::optional<std::string>("")
                                                              : std::nullopt;
    });
    add_run_options();
  }

  void run() override {
    options_.seed = seed;
    io::check_list_length(k_.size(), inputs_.size(), "-k");
    const Path& output = label_paths_.labels;
    const bool into_folder = !output.has_filename() || io::is_folder(output);
    inputs_.size() > 1 || into_folder ? run_batch() : run_one();
  }

 private:
  [[nodiscard]] std::optional<int> k_for(std::size_t input) const {
    return k_.empty() ? std::nullopt : std::optional(k_[std::min(input, k_.size() - 1)]);
  }

  Dataset read_track_file(const Path& path, const ReadOptions& reading, RunRecord& run) const {
    refuse({"--corners", "--save-video"}, "a file of tracks");
    return read_as_stage(run, [&] { return read_tracks(path, reading); });
  }

  Dataset follow_corners(const Path& path, const ReadOptions& reading, RunRecord& run) const {
    refuse(
        {"--var", "--transpose", "--columns", "--ignore", "--header", "--no-header", "--decimal"},
        "a video");
    const Stage stage("tracking", run.summary);
    Dataset tracks{
        media::track_corners(io::open_footage(path, run.summary.notes).frames, tracking_)};
    if (!reading.truth.empty()) {
      tracks.truth = io::complete_truth({}, reading.truth[0], tracks.points().rows(),
                                        tracks.points().cols(), {});
    }
    return tracks;
  }

  void check_video_output(Outputs& outputs) const {
    constexpr std::array kFormats = {".mp4", ".mov", ".mkv", ".avi"};
    if (std::ranges::count(kFormats, io::lower_case(saved_video_.extension().string())) == 0) {
      throw InputError("--save-video needs a file that ends in .mp4, .mov, .mkv or .avi");
    }
    outputs.claim(saved_video_);
  }

  void draw_video(Outputs& outputs, const Points& tracks, const Labels& labels) const {
    std::vector<std::string> repeated_notes;
    const media::Video video = io::open_footage(inputs_[0], repeated_notes);
    media::write_video(outputs.stage(saved_video_),
                       media::draw_tracks(video.frames, tracks, labels), video.frames_per_second);
  }

  /// Checks here what the library would refuse later, to name the file in a batch.
  Dataset read_input(std::size_t input, RunRecord& run) const {
    const ReadOptions reading = io::options_for_input(reading_, input, inputs_.size());
    Dataset tracks = io::is_footage(inputs_[input]) ? follow_corners(inputs_[input], reading, run)
                                                    : read_track_file(inputs_[input], reading, run);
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
    outputs.add_matrix(
        saved_tracks_, [&] { return tracks.points(); },
        [&] { return track_shape(tracks.points()); });
    if (!saved_video_.empty()) check_video_output(outputs);
    outputs.add_summary(json, run);
    outputs.add(report_, [&](auto& file) {
      file.write(report::grouping_page(run, result,
                                       {.tracks = tracks.points(),
                                        .names = tracks.names,
                                        .truth = tracks.truth ? &*tracks.truth : nullptr}));
    });

    tracks = read_input(0, run);
    options_.k = k_for(0);
    result = segment_motion(tracks.points(), options_);
    record_summary(run, result.summary);
    record_labels(run, result.labels, tracks.truth);
    if (!saved_video_.empty()) draw_video(outputs, tracks.points(), result.labels);
    outputs.commit();
    print_summary(run, quiet);
  }

  void run_batch() {
    refuse(
        {"--table", "--affinity", "--representation", "--report", "--save-tracks", "--save-video"},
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
  media::TrackingOptions tracking_;
  Path report_;
  Path saved_tracks_;
  Path saved_video_;
};

}  // namespace

std::unique_ptr<Command> motion_command() { return std::make_unique<MotionCommand>(); }

}  // namespace lnrsi::cli
