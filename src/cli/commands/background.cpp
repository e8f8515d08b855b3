#include "lnrsi/background.hpp"

#include "cli/frame_folder.hpp"
#include "cli/shared.hpp"
#include "cli/terminal.hpp"
#include "io/footage.hpp"
#include "report/report.hpp"

namespace lnrsi::cli {
namespace {

using Layer = std::pair<const char*, Frame Separation::*>;
constexpr Layer kOptionalLayers[] = {{"background", &Separation::background},
                                     {"foreground", &Separation::foreground}};

class BackgroundCommand : public Command {
 public:
  BackgroundCommand() : Command("background", "Separate what moves before a fixed camera") {
    require("INPUT", "A video or a folder of frames", input_);
    add("-o,--output", "DIR", "Where masks/ and background.png go", folder_).is_required = true;
    flag("--layers", "Also write every frame's background/ and foreground/", with_layers_);
    add("--window", "N", "Frames that share one background model", options_.window);
    add("--threshold", "X", "In 8-bit levels, from 1 to 254. Default: automatic",
        options_.threshold);
    flag("--raw-masks", "Judge each pixel without its neighbours", options_.clean_masks, false);
    add_report_option(*this, report_);
    add_run_options();
  }

  void run() override {
    RunRecord run = start_record(*this, {input_});
    Frame first;
    report::FrameSampler sampler;
    Outputs outputs({input_});
    outputs.add_folder(folder_);
    outputs.add_summary(json, run);
    outputs.add(report_, [&](auto& file) { file.write(report::background_page(run, sampler)); });
    const media::Video video = io::open_footage(input_, run.summary.notes);
    std::vector<std::pair<FrameFolder, Frame Separation::*>> layers;
    layers.emplace_back(FrameFolder(outputs, folder_ / "masks"), &Separation::mask);
    for (const auto& [name, part] : kOptionalLayers) {
      if (with_layers_) layers.emplace_back(FrameFolder(outputs, folder_ / name), part);
    }
    add_picture(outputs, folder_ / "background.png", first);

    Index frames = 0;
    const auto sink = [&](const Separation& parts) {
      if (frames++ == 0) first = parts.background;
      if (!report_.empty()) sampler.add(parts);
      for (auto& [folder, part] : layers) folder.add(parts.*part);
    };
    record_summary(run, subtract_background(video.frames, sink, options_));
    for (auto& layer : layers) layer.first.finish();
    run.sizes = {{"frames", frames}, {"rows", first.shape.height}, {"columns", first.shape.width}};
    outputs.commit();
    if (!with_layers_) remove_earlier_layers();
    print_summary(run, quiet);
  }

 private:
  /// They would pass for this run's.
  void remove_earlier_layers() const {
    for (const Layer& layer : kOptionalLayers) {
      std::error_code absent;
      const Path earlier = folder_ / layer.first;
      if (!std::filesystem::equivalent(earlier, input_, absent)) remove_our_pictures(earlier);
    }
  }

  Path input_;
  Path folder_;
  Path report_;
  bool with_layers_ = false;
  BackgroundOptions options_;
};

}  // namespace

std::unique_ptr<Command> background_command() { return std::make_unique<BackgroundCommand>(); }

}  // namespace lnrsi::cli
