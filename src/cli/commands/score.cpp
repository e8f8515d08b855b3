#include "base/text.hpp"
#include "cli/shared.hpp"
#include "cli/terminal.hpp"
#include "io/labels.hpp"

namespace lnrsi::cli {
namespace {

class ScoreCommand : public Command {
 public:
  ScoreCommand() : Command("score", "Compare labels with the truth: error, NMI and ARI") {
    require("LABELS", "FILE, or FILE:NAME for one of its variables or columns", labels_);
    require("TRUTH", "The same", truth_);
    add_run_options();
  }

  void run() override {
    RunRecord run = start_record(*this, {labels_, truth_});
    Outputs outputs({}, {.truth = {labels_, truth_}});
    if (json != "-")
      outputs.add("-", [&](auto& file) { file.write(describe_score(*run.score) + "\n"); });
    outputs.add_summary(json, run);

    const NamedLabels found = read_labels(labels_);
    const Labels& labels = found.labels;
    NamedLabels truth = io::labels_of_file(truth_, {std::ssize(labels), &found.points});
    io::match_by_name(truth, found.points);
    if (labels.size() != truth.labels.size()) {
      throw InputError(text(labels_, " has ", labels.size(), " labels, but ", truth_, " has ",
                            truth.labels.size()));
    }
    io::note_unmatched_names(truth, found.points, run.summary.warnings);
    run.sizes = {{"points", std::ssize(labels)}};
    record_score(run, labels, truth);
    outputs.commit();
    print_summary(run, /*quiet=*/true);  // The result has said the rest.
  }

 private:
  std::string labels_;
  std::string truth_;
};

}  // namespace

std::unique_ptr<Command> score_command() { return std::make_unique<ScoreCommand>(); }

}  // namespace lnrsi::cli
