#include "cli/shared.hpp"
#include "cli/terminal.hpp"

namespace lnrsi::cli {
namespace {

class ConvertCommand : public Command {
 public:
  ConvertCommand() : Command("convert", "Write the numbers that the other commands would read") {
    require("INPUT", "Files or image folders, stacked in order; - is standard input", inputs_);
    add("-o,--output", "FILE", "A .npy or .csv file. Default: CSV on standard output", output_);
    flag("--tracks", "Read tracks, as lnrsi motion does", as_tracks_);
    flag("--check", "Only read, and report the sizes and what was left out", only_check_);
    add_input_options(*this, reading_);
    add_image_shape_option(*this, reading_);
    add_pixels_option(*this, reading_);
    add_run_options();
  }

  void run() override {
    if (as_tracks_) refuse({"--image-shape", "--grey", "--pixels"}, "tracks");
    if (as_tracks_ && inputs_.size() > 1) throw InputError("--tracks takes one input");
    if (only_check_) refuse({"--output"}, "--check");
    if (only_check_) output_.clear();
    reading_.keep_sparse = only_check_;
    Dataset data;
    RunRecord run = start_record(*this, inputs_);
    Outputs outputs(inputs_);
    outputs.add_matrix(output_, [&] { return data.points(); }, [&] { return shape_of(data); });
    outputs.add_summary(json, run);

    data = read_as_stage(run, [&] {
      return as_tracks_ ? read_tracks(inputs_[0], reading_) : read_points(inputs_, reading_);
    });
    record_sizes(run, data.points());
    outputs.commit();
    print_summary(run, quiet);
  }

 private:
  [[nodiscard]] std::vector<Index> shape_of(const Dataset& data) const {
    return as_tracks_ ? track_shape(data.points()) : point_shape(data.points(), data.image_shape);
  }

  std::vector<Path> inputs_;
  Path output_ = "-";
  bool only_check_ = false;
  bool as_tracks_ = false;
  ReadOptions reading_;
};

}  // namespace

std::unique_ptr<Command> convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace lnrsi::cli
