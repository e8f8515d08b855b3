#include "lnrsi/motion.hpp"

#include <algorithm>
#include <array>

#include "base/checks.hpp"
#include "base/text.hpp"
#include "cli/mask_video.hpp"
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

/// These mean nothing to masks.
constexpr auto kRigidOptions = std::to_array<std::string_view>(
    {"--rigid", "--no-refine", "--affinity", "--representation", "--low-rank", "--solver", "--loss",
     "--locality", "--fit", "--clean", "--neighbours", "--rank", "--affine", "--no-affine",
     "--tolerance", "--max-iterations"});

class MotionCommand : public Command {
 public:
  MotionCommand() : Command("motion", "Group tracks by motion, or mask what moves in a video") {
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
    add("--masks", "DIR", "A PNG for each frame: 0 is the background, and objects count from 1",
        video_.masks);
    flag("--rigid", "Follow corners and group them as rigid bodies, without masks", is_rigid_);
    add("--corners", "N", "How many points to follow at one time", tracking_.corners);
    add("--save-tracks", "FILE", "The tracks, as n x F x 2 .npy or n x 2F .csv", saved_tracks_);
    add("--save-video", "FILE",
        "The video with its masks drawn over it, or with --rigid its points", video_.overlay);
    add_model_options(*this, options_.parameters, [](const std::string& option) {
      return std::ranges::count(motion_options(), option) > 0 ? std::optional<std::string>("")
                                                              : std::nullopt;
    });
    add_run_options();
  }

  void run() override {
    options_.seed = seed;
    reading_.keep_sparse = saved_tracks_.empty();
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
    refuse({"--masks", "--corners", "--save-video"}, "a file of tracks");
    return read_as_stage(run, [&] { return read_tracks(path, reading); });
  }

  /// The option, if any, that asks for a video's corners to be grouped as rigid bodies.
  [[nodiscard]] std::optional<std::string_view> rigid_option() const {
    const auto found = std::ranges::find_first_of(kRigidOptions, given);
    return found == kRigidOptions.end() ? std::nullopt : std::optional(*found);
  }

  [[nodiscard]] bool is_masked(std::size_t input) const {
    if (!io::is_footage(inputs_[input])) return false;
    refuse(
        {"--var", "--transpose", "--columns", "--ignore", "--header", "--no-header", "--decimal"},
        "a video");
    const auto option = rigid_option();
    if (option) refuse({"--masks"}, text("rigid bodies, which ", *option, " asks for"));
    return !option;
  }

  [[nodiscard]] std::optional<NamedLabels> truth_of_video(std::size_t input, Index tracks,
                                                          Index frames) const {
    const ReadOptions reading = io::options_for_input(reading_, input, inputs_.size());
    if (reading.truth.empty()) return {};
    return io::complete_truth({}, reading.truth[0], tracks, 2 * frames, {});
  }

  Dataset follow_corners(std::size_t input, RunRecord& run) const {
    if (!is_rigid_) {
      run.summary.notes.push_back(
          text(*rigid_option(), " concerns rigid bodies, so it implies --rigid"));
    }
    const Stage stage("tracking", run.summary);
    Dataset tracks{media::track_corners(io::open_footage(inputs_[input], run.summary.notes).frames,
                                        tracking_)};
    tracks.truth = truth_of_video(input, tracks.points().rows(), tracks.points().cols() / 2);
    return tracks;
  }

  /// Returns the tracks' places if they are to be saved.
  Matrix mask_input(std::size_t input, Outputs& outputs, RunRecord& run, Grouping& result) {
    TrackLog log(/*keeps_places=*/!saved_tracks_.empty());
    const MaskOptions options{.k = k_for(input), .points = tracking_.corners, .seed = seed};
    record_summary(run, mask_video(inputs_[input], options, video_, outputs, run.summary.notes, log,
                                   report_.empty() ? nullptr : &sampler_));
    if (options_.outliers) {
      run.summary.notes.emplace_back(
          "a point is dropped as soon as it goes astray, so none is left to reject");
    }
    result.labels = log.labels();
    result.outlier_scores = log.doubts();
    result.confidence = 1 - result.outlier_scores.array();
    run.sizes = {{"points", std::ssize(result.labels)}, {"frames", log.frames()}};
    record_labels(run, result.labels,
                  truth_of_video(input, std::ssize(result.labels), log.frames()));
    return log.places();
  }

  void check_video_output(Outputs& outputs) const {
    constexpr std::array kFormats = {".mp4", ".mov", ".mkv", ".avi"};
    if (std::ranges::count(kFormats, io::lower_case(video_.overlay.extension().string())) == 0) {
      throw InputError("--save-video needs a file that ends in .mp4, .mov, .mkv or .avi");
    }
    outputs.claim(video_.overlay);
  }

  void draw_video(Outputs& outputs, const Points& tracks, const Labels& labels) const {
    std::vector<std::string> repeated_notes;
    const media::Video video = io::open_footage(inputs_[0], repeated_notes);
    media::write_video(outputs.stage(video_.overlay),
                       media::draw_tracks(video.frames, tracks, labels), video.frames_per_second);
  }

  /// Checks here what the library would refuse later, to name the file in a batch.
  Dataset read_input(std::size_t input, RunRecord& run) const {
    const ReadOptions reading = io::options_for_input(reading_, input, inputs_.size());
    Dataset tracks = io::is_footage(inputs_[input]) ? follow_corners(input, run)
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
    if (!video_.overlay.empty()) check_video_output(outputs);
    outputs.add_summary(json, run);
    outputs.add(report_, [&](auto& file) {
      if (is_masked(0)) return file.write(report::masks_page(run, sampler_));
      file.write(report::grouping_page(run, result,
                                       {.tracks = tracks.points(),
                                        .names = tracks.names,
                                        .truth = tracks.truth ? &*tracks.truth : nullptr}));
    });

    if (is_masked(0)) {
      tracks.values = mask_input(0, outputs, run, result);
    } else {
      tracks = read_input(0, run);
      options_.k = k_for(0);
      result = segment_motion(tracks.points(), options_);
      record_summary(run, result.summary);
      record_labels(run, result.labels, tracks.truth);
      if (!video_.overlay.empty()) draw_video(outputs, tracks.points(), result.labels);
    }
    outputs.commit();
    print_summary(run, quiet);
  }

  void run_batch() {
    refuse({"--table", "--affinity", "--representation", "--report", "--masks", "--save-tracks",
            "--save-video"},
           "a batch, which writes labels only");
    const Path& folder = label_paths_.labels;
    if (folder == "-") throw InputError("several inputs need -o DIR for their labels");
    std::vector<Grouping> results(inputs_.size());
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

    // Videos take all threads in turn, and sets of tracks take one each.
    std::vector<std::size_t> rigid;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (is_masked(i)) {
        mask_input(i, outputs, runs[i], results[i]);
      } else {
        rigid.push_back(i);
      }
    }
    std::vector<Dataset> tracks(rigid.size());
    std::vector<MotionProblem> problems(rigid.size());
    parallel_for(std::ssize(rigid), [&](std::size_t i) {
      tracks[i] = read_input(rigid[i], runs[rigid[i]]);
      problems[i] = {tracks[i].points(), k_for(rigid[i])};
    });
    for (std::size_t i = 0; Grouping& result : segment_motions(problems, options_)) {
      record_summary(runs[rigid[i]], result.summary);
      record_labels(runs[rigid[i]], result.labels, tracks[i].truth);
      results[rigid[i++]].labels = std::move(result.labels);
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
  VideoPaths video_;
  bool is_rigid_ = false;
  report::MaskSampler sampler_;
};

}  // namespace

std::unique_ptr<Command> motion_command() { return std::make_unique<MotionCommand>(); }

}  // namespace lnrsi::cli
