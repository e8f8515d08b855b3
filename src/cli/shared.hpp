#pragma once

#include <string>
#include <vector>

#include "base/job.hpp"
#include "cli/command.hpp"
#include "cli/outputs.hpp"
#include "lnrsi/grouping.hpp"
#include "lnrsi/parameters.hpp"

/// The options and steps that several commands have in common.
namespace lnrsi::cli {

/// --var, --transpose, --missing and the options for tables.
void add_input_options(Command& command, ReadOptions& reading);
void add_image_shape_option(Command& command, ReadOptions& reading);
void add_truth_option(Command& command, ReadOptions& reading);
void add_known_option(Command& command, ReadOptions& reading);
void add_pixels_option(Command& command, ReadOptions& reading);
void add_report_option(Command& command, Path& report);

/// For an option's name: what its help adds about who takes it, or nothing if it is not offered.
using OptionUsers = std::function<std::optional<std::string>(const std::string& option)>;
void add_model_options(Command& command, Parameters& parameters, const OptionUsers& users);

/// A record with the command's name and its inputs.
[[nodiscard]] RunRecord start_record(const Command& command, const std::vector<Path>& inputs);

/// Runs `read` as the stage "read", and adds the notes of what it returns to the record.
template <typename Read>
[[nodiscard]] auto read_as_stage(RunRecord& run, Read read) {
  const Stage stage("read", run.summary);
  auto dataset = read();
  run.summary.notes.insert(run.summary.notes.end(), dataset.notes.begin(), dataset.notes.end());
  return dataset;
}

/// Runs `work`. If the data's shape is in doubt, a refusal goes on to say how the data was read.
void explain_refusal(bool shape_in_doubt, const Dataset& data, const std::function<void()>& work);

/// The shapes in which .npy files hold tracks, and points that may be images.
[[nodiscard]] std::vector<Index> track_shape(const Points& tracks);
[[nodiscard]] std::vector<Index> point_shape(const Points& points,
                                             std::optional<ImageShape> images);

void record_sizes(RunRecord& run, const Points& points);
/// Adds the library's summary after what the record already holds.
void record_summary(RunRecord& run, Summary summary);
/// Leaves out the points without a true label. Warns of true labels that look like slips of typing,
/// as they would lower the score.
void record_score(RunRecord& run, const Labels& labels, const NamedLabels& truth);
/// Counts the groups, and scores them if there is a truth.
void record_labels(RunRecord& run, const Labels& labels, const std::optional<NamedLabels>& truth);

/// Where labels go.
struct LabelPaths {
  Path labels = "-";
  Path table;

  void add_options(Command& command);
  /// The arguments are read when the outputs are committed.
  void add_to(Outputs& outputs, const Grouping& result,
              const std::vector<std::string>& names) const;
};

/// Where the learned graphs go.
struct GraphPaths {
  Path affinity;
  Path representation;

  void add_options(Command& command);
  void add_to(Outputs& outputs, const Grouping& result) const;
};

}  // namespace lnrsi::cli
