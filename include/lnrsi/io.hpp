#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "lnrsi/cluster.hpp"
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
  /// That model's columns. Of a table with a header, exactly those are read, each as numbers or as
  /// categories as the model has it.
  Columns model_columns;
  /// Labels of some points, given as `truth` is. -1 or an empty cell is unknown.
  std::vector<std::string> known;
  /// Numbers, or words of a table, that stand for a missing entry. Left empty, a code such as -999
  /// does, if it lies far from the other values; {"none"} turns that off.
  std::vector<std::string> missing;
  /// A sparse matrix stays sparse, in Dataset::sparse.
  bool keep_sparse = false;
  /// A table's columns of a few words may be features. Turn it off where all must be numbers.
  bool categories = true;
  /// The points are the pixels of an H x W x B array, or with `transpose` of B x H x W.
  bool pixels = false;
  /// For read_graph(): the matrix holds distances, which affinity_from_distances() converts.
  bool distances = false;
};

/// Labels as a file spells them: point i has the label names[labels[i]], or none if that is
/// kRejected.
struct NamedLabels {
  Labels labels;
  std::vector<std::string> names;
  std::vector<std::string> points;  ///< The name of each point, where a table of labels has them.
  std::optional<ImageShape> grid;   ///< The size of a map of labels, which is read row by row.
};

/// The labels of some points, by the numbers that the result gives them.
struct KnownLabels {
  Labels labels;  ///< One for each point: kRejected where it is unknown.
  /// Label i is words[i]. Empty if the labels are whole numbers, which they then keep.
  std::vector<std::string> words;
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
  std::optional<KnownLabels> known;
  /// With ReadOptions::keep_sparse, the points of a sparse file. `values` is then empty.
  std::shared_ptr<SparseRows> sparse;
  /// As in Columns, with each column's words sorted. Empty if all the features are numbers.
  std::vector<std::vector<std::string>> categories;
  /// The points are the pixels of this grid, row by row. One without data is all NaN.
  std::optional<ImageShape> pixel_grid;

  [[nodiscard]] Columns columns() const { return {feature_names, categories}; }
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
  std::optional<KnownLabels> known;
};

/// Reads an affinity matrix, and refuses one that looks like distances unless the options say that
/// it is. A sparse one is never made dense.
[[nodiscard]] GraphDataset read_graph(const Path& input, const ReadOptions& options = {});

/// Reads FILE or FILE:NAME, where NAME is a variable or a column. A list of words that is one
/// longer than `expected` starts with a heading, and a map of that many labels is read row by row.
[[nodiscard]] NamedLabels read_labels(const std::string& source, std::optional<Index> expected = {},
                                      const Execution& execution = {});

/// A PNG picture of the labels of a grid's pixels, in which each group has its own colour and
/// kRejected is black. It is replaced atomically.
void save_label_map(const Labels& labels, ImageShape grid, const Path& path);

/// The file is a NumPy .npz archive, and is replaced atomically. It holds model_to_save(),
/// whose remarks are returned.
Summary save_model(const Model& model, const Path& path);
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
  Labels groups;                          ///< The label of each of group_sizes, ascending.
  std::vector<std::string> known_words;   ///< As in KnownLabels.
  std::optional<ClusterOptions> options;  ///< What a clustering was asked for.

  /// Fills k, groups, group_sizes and rejected.
  void count_groups(const Labels& labels);
};

/// The machine-readable summary of one run, or of a batch of them under the key "runs".
[[nodiscard]] std::string summary_json(const RunRecord& run);
[[nodiscard]] std::string summary_json(const std::vector<RunRecord>& runs);

/// The options that repeat a clustering, from its summary_json() or a file of that: the method, the
/// features, the parameters, outliers, the seed and the candidates.
[[nodiscard]] ClusterOptions options_like(std::string_view summary);
[[nodiscard]] ClusterOptions read_options_like(const Path& path);

}  // namespace lnrsi
