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
};

/// The part of the options that concerns one input. Either name may be empty.
struct Selection {
  std::string variable;
  std::string truth;
  TableOptions table;
};

/// Refuses an option that is given neither once nor once for each input.
void check_list_length(std::size_t length, std::size_t inputs, std::string_view option);

/// The options with only the variable and the truth of input `index` of `count`.
[[nodiscard]] ReadOptions options_for_input(ReadOptions options, std::size_t index,
                                            std::size_t count);
[[nodiscard]] Selection select_for_input(const ReadOptions& options, std::size_t index,
                                         std::size_t count);

/// Reads the variable with this index, and the truth if it is another variable.
[[nodiscard]] Contents read_variable(Input& input, std::size_t index, const Selection& selection);

/// The column that holds the truth, if it is a column rather than a file.
[[nodiscard]] std::optional<std::size_t> truth_column(const Layout& layout,
                                                      const Selection& selection);

/// Reads the columns of measurements, and says which others it left out.
[[nodiscard]] Contents read_features(Layout layout, const Selection& selection);

/// Reads the named or lone matrix of arrays, or the features of a table.
[[nodiscard]] Contents read_matrix(Input& input, const Selection& selection);

/// The layout of an input that is a table.
[[nodiscard]] Layout table_layout(const Input& input, const Selection& selection);

/// Gives the first axis to the points, or with `transpose` the last, and flattens the others.
[[nodiscard]] Dataset to_dataset(Contents contents, bool transpose);

}  // namespace lnrsi::io
