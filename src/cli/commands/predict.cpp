#include "cli/shared.hpp"
#include "cli/terminal.hpp"
#include "io/writers.hpp"

namespace lnrsi::cli {
namespace {

class PredictCommand : public Command {
 public:
  PredictCommand() : Command("predict", "Label new points with a saved model") {
    require("MODEL", "From lnrsi cluster --save-model", model_);
    require("INPUT", "Files or image folders, stacked in order; - is standard input", inputs_);
    add_input_options(*this, reading_);
    add_image_shape_option(*this, reading_);
    add_pixels_option(*this, reading_);
    add_truth_option(*this, reading_);
    label_paths_.add_options(*this);
    add("--map", "FILE", "With --pixels: the labels as a PNG picture", map_);
    add_run_options();
  }

  void run() override {
    Dataset data;
    Grouping result;
    std::vector<Path> sources = inputs_;
    sources.insert(sources.begin(), model_);
    RunRecord run = start_record(*this, sources);
    Outputs outputs(sources, reading_);
    label_paths_.add_to(outputs, result, data.names);
    outputs.add(
        map_, [&](auto& file) { file.write(io::label_map_png(result.labels, *data.pixel_grid)); });
    outputs.add_summary(json, run);

    const Model model = load_model(model_);
    reading_.model_features = model.features();
    reading_.model_columns = model.columns;
    reading_.keep_sparse = true;
    data = read_as_stage(run, [&] { return read_points(inputs_, reading_); });
    record_sizes(run, data.points());
    if (!data.pixel_grid) refuse({"--map"}, "points that are not pixels; add --pixels");
    Prediction found;
    const bool misfit = data.image_shape && data.points().cols() != reading_.model_features;
    explain_refusal(misfit, data, [&] {
      const Stage stage("predict", run.summary);
      found = predict_in_full(model, data.points(), {data.columns(), data.pixel_grid});
    });
    result.labels = std::move(found.labels);
    result.confidence = std::move(found.confidence);
    record_summary(run, std::move(found.summary));
    record_labels(run, result.labels, data.truth);
    outputs.commit();
    print_summary(run, quiet);
  }

 private:
  Path model_;
  Path map_;
  std::vector<Path> inputs_;
  ReadOptions reading_;
  LabelPaths label_paths_;
};

}  // namespace

std::unique_ptr<Command> predict_command() { return std::make_unique<PredictCommand>(); }

}  // namespace lnrsi::cli
