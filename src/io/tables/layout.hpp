#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/cells.hpp"
#include "lnrsi/io.hpp"

namespace lnrsi::io {

/// In the order in which they are preferred.
inline constexpr std::string_view kDelimiters = "\t;|, ";

/// The most different words in a column of categories that the user did not ask for.
inline constexpr std::size_t kMostCategories = 64;

struct Column {
  enum class Kind {
    numbers,
    unknown,  ///< It has no value in the first rows.
    words,
    categories,  ///< Words that are stored as numbers, by their place in a list.
    skipped,
  };

  std::string name;
  Kind kind = Kind::unknown;
  Role role = Role::none;
  bool is_logical = false;
  bool is_varied = false;  ///< Its first rows hold too many different words for a category.
};

/// Where a table's rows are, and how to read them. Set each column's kind before parsing.
struct Layout {
  std::string_view rows;
  Index first_line = 1;
  char delimiter = ',';
  NumberStyle style;
  std::vector<Column> columns;
  std::size_t least_cells = 0;  ///< A row may leave out the empty columns at its end.
  std::size_t named_width = 0;  ///< For RecordReader::expect_named_rows().
  bool has_header = false;
  std::vector<std::string> missing;  ///< The user's words and numbers for a missing entry.
  std::vector<std::string> notes;

  /// The column with this name, in any case, or else with this number from 1.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  /// The same, but refuses an unknown name.
  [[nodiscard]] std::size_t named(std::string_view name) const;
  /// The first column whose name has this role.
  [[nodiscard]] std::optional<std::size_t> with_role(Role role) const;
  [[nodiscard]] std::string describe(std::size_t column) const;
  /// What find() accepts, for messages.
  [[nodiscard]] std::string describe_choices() const;
};

/// Such as "column 3 ('width')", for a place counted from 0.
[[nodiscard]] std::string describe_column(std::size_t place, const std::string& name);

struct LayoutHints {
  std::string_view delimiters = kDelimiters;
  std::vector<std::string> missing;
  /// The columns of an earlier table, which tell what a few rows cannot.
  const Columns* expected = nullptr;
};

/// Works out the layout from the first rows of normalised text, which must outlive it.
[[nodiscard]] Layout infer_layout(std::string_view content, const TableOptions& options,
                                  const LayoutHints& hints = {});

}  // namespace lnrsi::io
