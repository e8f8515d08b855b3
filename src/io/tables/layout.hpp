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

struct Column {
  enum class Kind {
    numbers,
    unknown,  ///< It has no value in the first rows.
    words,
    skipped,
  };

  std::string name;
  Kind kind = Kind::unknown;
  Role role = Role::none;
};

/// Where a table's rows are, and how to read them. Set each column's kind before parsing.
struct Layout {
  std::string_view rows;
  Index first_line = 1;
  char delimiter = ',';
  NumberStyle style;
  std::vector<Column> columns;
  std::size_t least_cells = 0;  ///< A row may leave out the empty columns at its end.
  bool has_header = false;
  std::vector<std::string> notes;

  /// The column with this name, in any case, or else with this number from 1.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  /// The same, but refuses an unknown name.
  [[nodiscard]] std::size_t named(std::string_view name) const;
  /// The first column whose name has this role.
  [[nodiscard]] std::optional<std::size_t> with_role(Role role) const;
  /// Such as "column 3 ('width')".
  [[nodiscard]] std::string describe(std::size_t column) const;
  /// What find() accepts, for messages.
  [[nodiscard]] std::string describe_choices() const;
};

/// Works out the layout from the first rows of normalised text, which must outlive it.
[[nodiscard]] Layout infer_layout(std::string_view content, const TableOptions& options,
                                  std::string_view delimiters = kDelimiters);

}  // namespace lnrsi::io
