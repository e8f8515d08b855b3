#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/input.hpp"
#include "io/tables/layout.hpp"

namespace lnrsi::io {

/// What one input holds, before its axes are given a meaning.
struct Contents {
  Array array;
  std::vector<std::string> row_names;
  std::vector<std::string> column_names;
  std::optional<NamedLabels> truth;  ///< Set if it was found within the input.
  std::vector<std::string> notes;
  std::optional<NamedLabels> known;  ///< Likewise.
  std::vector<std::vector<std::string>> categories;
};

/// The part of the options that concerns one input. Each name may be empty.
struct Selection {
  std::string variable;
  std::string truth;
  TableOptions table;
  std::string known;
  std::vector<std::string> missing;
  /// The rest is for rows that are points.
  bool leaves_out_dates = false;
  bool takes_categories = false;
  Columns expected;  ///< Those of a model, or of the first of several inputs.
  Index expected_features = 0;
  bool follows_input = false;  ///< Then a header without all of those names goes by position.
};

/// Refuses an option that is given neither once nor once for each input.
void check_list_length(std::size_t length, std::size_t inputs, std::string_view option);

/// The options with only the variable and the labels of input `index` of `count`.
[[nodiscard]] ReadOptions options_for_input(ReadOptions options, std::size_t index,
                                            std::size_t count);
[[nodiscard]] Selection select_for_input(const ReadOptions& options, std::size_t index,
                                         std::size_t count);

/// Reads the variable with this index, and any labels that are other variables.
[[nodiscard]] Contents read_variable(Input& input, std::size_t index, const Selection& selection);

/// The column that holds the truth, if it is a column rather than a file.
[[nodiscard]] std::optional<std::size_t> truth_column(const Layout& layout,
                                                      const Selection& selection);

/// The same for the known labels.
[[nodiscard]] std::optional<std::size_t> known_column(const Layout& layout,
                                                      const Selection& selection);

/// Reads the columns of measurements, and says which others it left out.
[[nodiscard]] Contents read_features(Layout layout, const Selection& selection);

/// Reads the named or lone matrix of arrays, or the features of a table.
[[nodiscard]] Contents read_matrix(Input& input, const Selection& selection);

/// The layout of an input that is a table.
[[nodiscard]] Layout table_layout(const Input& input, const Selection& selection);

/// Gives the first axis to the points, or with `transpose` the last, and flattens the others.
[[nodiscard]] Dataset to_dataset(Contents contents, bool transpose, bool keep_sparse = false);

}  // namespace lnrsi::io
