#include "lnrsi/background.hpp"

#include <cstdlib>
#include <iomanip>

#include "base/text.hpp"
#include "cli/shared.hpp"
#include "cli/terminal.hpp"
#include "io/footage.hpp"
#include "report/report.hpp"

namespace lnrsi::cli {
namespace {

/// A folder with one PNG for each frame, which replaces that of an earlier run as a whole.
class FrameFolder {
 public:
  FrameFolder(Outputs& outputs, const Path& folder) {
    outputs.claim(folder, /*is_folder=*/true);
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
      const std::string name = entry.path().filename().string();
      if (name == file_name(std::strtol(name.c_str(), nullptr, 10)) && entry.is_regular_file())
        continue;
      throw InputError(text("cannot replace ", folder.string(), ": it holds ", name,
                            ", which lnrsi did not write; move it, or choose another -o"));
    }
    staged_ = outputs.stage(folder);
    std::filesystem::create_directory(staged_);
  }

  void add(const Frame& frame) {
    waiting_.push_back(frame);
    if (waiting_.size() == kFramesPerBatch) flush();
  }

  void flush() {
    parallel_for(std::ssize(waiting_), [&](Index i) {
      io::OutputFile file(staged_ / file_name(written_ + i));
      file.write(media::encode_png(waiting_[i]));
      file.commit();
    });
    written_ += std::ssize(waiting_);
    waiting_.clear();
  }

 private:
  static constexpr std::size_t kFramesPerBatch = 16;
  static constexpr int kDigits = 8;

  static std::string file_name(Index frame) {
    return text(std::setfill('0'), std::setw(kDigits), frame, ".png");
  }

  Path staged_;
  std::vector<Frame> waiting_;
  Index written_ = 0;
};

class BackgroundCommand : public Command {
 public:
  BackgroundCommand() : Command("background", "Separate what moves before a fixed camera") {
    require("INPUT", "A video or a folder of frames", input_);
    add("-o,--output", "DIR", "Where masks/ and background.png go", folder_).is_required = true;
    flag("--layers", "Also write every frame's background/ and foreground/", with_layers_);
    add("--window", "N", "Frames that share one background model", options_.window);
    add("--threshold", "X", "In 8-bit levels, from 1 to 254. Default: automatic",
        options_.threshold);
    flag("--raw-masks", "Keep the specks and holes in the masks", options_.clean_masks, false);
    add_report_option(*this, report_);
    add_run_options();
  }

  void run() override {
    RunRecord run = start_record(*this, {input_});
    Frame first;
    report::FrameSampler sampler;
    Outputs outputs({input_});
    outputs.add_folder(folder_);
    outputs.add(folder_ / "background.png",
                [&](auto& file) { file.write(media::encode_png(first)); });
    outputs.add_summary(json, run);
    outputs.add(report_, [&](auto& file) { file.write(report::background_page(run, sampler)); });
    const media::Video video = io::open_footage(input_, run.summary.notes);
    std::vector<std::pair<FrameFolder, Frame Separation::*>> layers;
    layers.emplace_back(FrameFolder(outputs, folder_ / "masks"), &Separation::mask);
    if (with_layers_) {
      layers.emplace_back(FrameFolder(outputs, folder_ / "background"), &Separation::background);
      layers.emplace_back(FrameFolder(outputs, folder_ / "foreground"), &Separation::foreground);
    }

    Index frames = 0;
    const auto sink = [&](const Separation& parts) {
      if (frames++ == 0) first = parts.background;
      if (!report_.empty()) sampler.add(parts);
      for (auto& [folder, part] : layers) folder.add(parts.*part);
    };
    record_summary(run, subtract_background(video.frames, sink, options_));
    for (auto& layer : layers) layer.first.flush();
    run.sizes = {{"frames", frames}, {"rows", first.shape.height}, {"columns", first.shape.width}};
    outputs.commit();
    print_summary(run, quiet);
  }

 private:
  Path input_;
  Path folder_;
  Path report_;
  bool with_layers_ = false;
  BackgroundOptions options_;
};

}  // namespace

std::unique_ptr<Command> background_command() { return std::make_unique<BackgroundCommand>(); }

}  // namespace lnrsi::cli
