#include "lnrsi/synth.hpp"

#include "cli/shared.hpp"
#include "cli/terminal.hpp"
#include "io/arrays/formats.hpp"
#include "io/bytes/words.hpp"
#include "io/writers.hpp"

namespace lnrsi::cli {
namespace {

class SynthCommand : public Command {
 public:
  SynthCommand() : Command("synth", "Generate test data with its truth") {
    add("KIND", " ", "subspaces (default), or motion for the tracks of a rigid scene", kind_);
    add("-o,--output", "FILE",
        ".npy, .csv, or .npz with the labels. Default: CSV on standard output", output_);
    add("--truth", "FILE", "Write the true labels; -1 is an outlier", truth_);
    add("-n,--points", "N", "Points in all. Default: 500, or 300 tracks", points_);
    add("-k", "N", "Groups. Default: 5, or 3 motions", k_);
    add("--noise", "X", "As a share of a point's length (0), or in pixels (0.5)", noise_);
    add("--outliers", "SHARE", "Points that belong to no group", subspaces_.damage.outliers);
    add_subspace_options();
    section("Motion");
    add("--frames", "N", "Default: 30", scene_.frames);
    add("--perspective", "X", "From 0, an affine camera, to 1. Default: 0.2", scene_.perspective);
    add("--broken", "SHARE", "Tracks that lose up to half of their frames", scene_.broken);
    add_run_options();
  }

  void run() override {
    Synthetic data;
    const std::vector<Path> inputs(from_.empty() ? 0 : 1, from_);
    RunRecord run = start_record(*this, inputs);
    Outputs outputs(inputs, reading_);
    const auto shape = [&] { return shape_of(data.points); };
    if (io::lower_case(output_.extension().string()) == ".npz") {
      outputs.add(output_, [&](io::OutputFile& file) {
        file.write(
            io::npz_archive({{"points", io::npy_bytes(data.points.data(), shape())},
                             {"labels", io::npy_bytes(data.labels.data(), {data.points.rows()})}}));
      });
    } else {
      outputs.add_matrix(output_, [&] { return Points(data.points); }, shape);
    }
    outputs.add(truth_, [&](auto& file) { io::write_labels(file, data.labels); });
    outputs.add_summary(json, run);

    if (from_.empty()) refuse({"--from-truth", "--var"}, "generated points; it needs --from");
    data = kind_ == "motion" ? generate_scene() : generate_points(run);
    record_sizes(run, data.points);
    run.count_groups(data.labels);
    outputs.commit();
    print_summary(run, quiet);
  }

 private:
  void add_subspace_options() {
    section("Subspaces");
    add("-d,--features", "N", "The dimension of the space. Default: 100", subspaces_.features);
    add("--dimension", "N", "The dimension of each subspace. Default: 4", subspaces_.dimension);
    add({"--arrangement", "NAME", "random (default), independent, dependent or intersecting",
         [this](auto& word) { subspaces_.arrangement = parse_arrangement(word); }});
    add("--shared", "N", "The dimension of their intersection. Default: 1", subspaces_.shared);
    section("Damage");
    Damage& damage = subspaces_.damage;
    add("--corrupted-points", "SHARE", "Points that get gross noise", damage.corrupted_points);
    add("--corruption", "X", "Its size, as a share of a point's length. Default: 1",
        damage.corruption);
    add("--corrupted-entries", "SHARE", "Entries replaced at random", damage.corrupted_entries);
    add("--missing", "SHARE", "Entries replaced by NaN", damage.missing);
    add("--occluded", "SHARE", "Images that get a random block", damage.occluded);
    add("--occlusion", "SHARE", "The area of the block. Default: 0.2", damage.occlusion);
    add_image_shape_option(*this, reading_);
    add("--from", "INPUT", "Damage your own points instead of new ones", from_);
    add("--from-truth", "SOURCE", "Their labels: a file, variable or column", reading_.truth);
    add("--var", "NAME", "Their variable in a MAT, HDF5 or .npz file", reading_.variables);
  }

  Synthetic generate_scene() {
    refuse({"--features", "--dimension", "--arrangement", "--shared", "--corrupted-points",
            "--corruption", "--corrupted-entries", "--missing", "--occluded", "--occlusion",
            "--image-shape", "--from"},
           "a motion scene");
    scene_.points = points_.value_or(scene_.points);
    scene_.k = k_.value_or(scene_.k);
    scene_.noise = noise_.value_or(scene_.noise);
    scene_.outliers = subspaces_.damage.outliers;
    scene_.seed = seed;
    return make_scene(scene_);
  }

  Synthetic generate_points(RunRecord& run) {
    if (kind_ != "subspaces")
      throw InputError(io::cited(kind_) + " is neither subspaces nor motion");
    refuse({"--frames", "--perspective", "--broken"}, "subspaces; it is for lnrsi synth motion");
    Damage& damage = subspaces_.damage;
    damage.noise = noise_.value_or(damage.noise);
    damage.image_shape = reading_.image_shape;
    if (from_.empty()) {
      subspaces_.points = points_.value_or(subspaces_.points);
      subspaces_.k = k_.value_or(subspaces_.k);
      subspaces_.seed = seed;
      return make_subspaces(subspaces_);
    }
    refuse({"--points", "-k", "--features", "--dimension", "--arrangement", "--shared"},
           "your own points");
    reading_.categories = false;
    const Dataset own = read_as_stage(run, [&] { return read_points({from_}, reading_); });
    damage.image_shape = own.image_shape;
    return make_damaged(own.points(), own.truth ? own.truth->labels : Labels(), damage, seed);
  }

  [[nodiscard]] std::vector<Index> shape_of(const Matrix& points) const {
    return kind_ == "motion" ? track_shape(points)
                             : point_shape(points, subspaces_.damage.image_shape);
  }

  std::string kind_ = "subspaces";
  Path output_ = "-";
  Path truth_;
  Path from_;
  ReadOptions reading_;
  std::optional<Index> points_;
  std::optional<int> k_;
  std::optional<double> noise_;
  SubspaceOptions subspaces_;
  SceneOptions scene_;
};

}  // namespace

std::unique_ptr<Command> synth_command() { return std::make_unique<SynthCommand>(); }

}  // namespace lnrsi::cli
