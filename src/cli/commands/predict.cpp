#include "cli/shared.hpp"
#include "cli/terminal.hpp"

namespace lnrsi::cli {
namespace {

class PredictCommand : public Command {
 public:
  PredictCommand() : Command("predict", "Label new points with a saved model") {
    require("MODEL", "From lnrsi cluster --save-model", model_);
    require("INPUT", "Files or image folders, stacked in order; - is standard input", inputs_);
    add_input_options(*this, reading_);
    add_image_shape_option(*this, reading_);
    add_truth_option(*this, reading_);
    label_paths_.add_options(*this);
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
    outputs.add_summary(json, run);

    const Model model = load_model(model_);
    reading_.model_features = model.parameters.at("fill_mean").cols();
    data = read_as_stage(run, [&] { return read_points(inputs_, reading_); });
    record_sizes(run, data.points());
    {
      const Stage stage("predict", run.summary);
      result.labels = predict(model, data.points());
    }
    record_labels(run, result.labels, data.truth);
    outputs.commit();
    print_summary(run, quiet);
  }

 private:
  Path model_;
  std::vector<Path> inputs_;
  ReadOptions reading_;
  LabelPaths label_paths_;
};

}  // namespace

std::unique_ptr<Command> predict_command() { return std::make_unique<PredictCommand>(); }

}  // namespace lnrsi::cli
