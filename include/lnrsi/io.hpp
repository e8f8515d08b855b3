#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "lnrsi/execution.hpp"
#include "lnrsi/model.hpp"
#include "lnrsi/score.hpp"
#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"

/// Files in and out; docs/formats.md describes them. Link lnrsi_io. A bad input throws InputError
/// with the file's name, and a failed write throws std::system_error. Any thread may call these.
namespace lnrsi {

/// "-" is standard input or output.
using Path = std::filesystem::path;

/// How to read delimited text. A column is given by its name, or by its number from 1.
struct TableOptions {
  /// Whether the table starts with column names. Left empty, the cells decide.
  std::optional<bool> header;
  /// '.' or ','. Left empty, the cells decide.
  std::optional<char> decimal_mark;
  /// The features: columns, or ranges such as "2-65". Left empty, every column of measurements.
  std::vector<std::string> columns;
  /// Columns to leave out.
  std::vector<std::string> ignore;
};

struct ReadOptions {
  /// The variable of a container: none for its lone matrix, one for all inputs, or one for each.
  std::vector<std::string> variables;
  /// True labels: a variable, a column, a file or FILE:NAME. One for all inputs, or one for each.
  std::vector<std::string> truth;
  /// The last axis counts the points, rather than the first.
  bool transpose = false;
  /// Rows are flattened images of this size.
  std::optional<ImageShape> image_shape;
  TableOptions table;
  Execution execution;
  /// Colour image files are read as their brightness.
  bool grey = false;
  /// The number of features of the model that the points are for, or 0. Image files are read in
  /// grey or in colour to match it.
  Index model_features = 0;
};

/// Labels as a file spells them: point i has the label names[labels[i]].
struct NamedLabels {
  Labels labels;
  std::vector<std::string> names;
  std::vector<std::string> points;  ///< The name of each point, where a table of labels has them.
};

/// Points, with whatever their file says about them.
struct Dataset {
  /// float for files of float32, or of 16 bits or fewer; otherwise double.
  std::variant<Matrix, MatrixF> values;
  /// `values` is d x n, as the file stored it. points() hides the difference.
  bool transposed = false;
  std::vector<Index> stored_shape;  ///< The array's own axes. Empty for a stack of several.
  /// A pixel is one feature, or three for red, green and blue.
  std::optional<ImageShape> image_shape;
  std::vector<std::string> names;          ///< One for each point, or none.
  std::vector<std::string> feature_names;  ///< One for each feature, or none.
  std::optional<NamedLabels> truth;
  std::vector<std::string> notes;  ///< What was left out or interpreted, for the user to check.

  /// The n x d view, which lives as long as this does.
  [[nodiscard]] Points points() const;
};

/// Reads each input, in any format, and stacks them in order.
[[nodiscard]] Dataset read_points(const std::vector<Path>& inputs, const ReadOptions& options = {});

/// Reads feature tracks as n x 2F, in the layout that segment_motion() takes.
[[nodiscard]] Dataset read_tracks(const Path& input, const ReadOptions& options = {});

struct GraphDataset {
  Graph graph;
  std::vector<std::string> names;
  std::optional<NamedLabels> truth;
  std::vector<std::string> notes;
};

/// Reads an affinity matrix. A sparse one is never made dense.
[[nodiscard]] GraphDataset read_graph(const Path& input, const ReadOptions& options = {});

/// Reads FILE or FILE:NAME, where NAME is a variable or a column. A list of words that is one
/// longer than `expected` starts with a heading.
[[nodiscard]] NamedLabels read_labels(const std::string& source, std::optional<Index> expected = {},
                                      const Execution& execution = {});

/// The file is a NumPy .npz archive, and is replaced atomically.
void save_model(const Model& model, const Path& path);
/// Refuses a cut, foreign, newer or inconsistent file.
[[nodiscard]] Model load_model(const Path& path, const Execution& execution = {});

/// One run, as the summary describes it.
struct RunRecord {
  std::string command;
  std::vector<std::string> inputs;
  /// Such as {"points", 60} and {"features", 6}.
  std::vector<std::pair<std::string, Index>> sizes;
  std::optional<int> k;
  std::vector<Index> group_sizes;
  Index rejected = 0;
  Summary summary;
  std::optional<Score> score;

  /// Fills k, group_sizes and rejected.
  void count_groups(const Labels& labels);
};

/// The machine-readable summary of one run, or of a batch of them under the key "runs".
[[nodiscard]] std::string summary_json(const RunRecord& run);
[[nodiscard]] std::string summary_json(const std::vector<RunRecord>& runs);

}  // namespace lnrsi
