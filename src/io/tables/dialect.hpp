#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "io/tables/cells.hpp"
#include "io/tables/records.hpp"

namespace lnrsi::io {

/// The first records of a table, from which its form is worked out.
struct Sample {
  char delimiter = kWholeLine;
  std::unique_ptr<RecordReader> reader;  ///< Holds the unquoted cells.
  std::vector<Record> records;           ///< None is blank.
  std::size_t width = 0;                 ///< The usual number of cells in the later records.

  /// The records of that width in the later half, which is below any title or header.
  [[nodiscard]] std::vector<const Record*> body() const;
};

/// Samples the text under the one of `delimiters` that best divides it into numbers.
/// A tie goes to the earlier one. Cells that the user calls `missing` become NA.
[[nodiscard]] Sample sample_table(std::string_view content, std::string_view delimiters,
                                  const std::vector<std::string>& missing);

/// Samples it under one delimiter. `named_width` is for RecordReader::expect_named_rows().
[[nodiscard]] Sample sample_with(std::string_view content, char delimiter,
                                 const std::vector<std::string>& missing,
                                 std::size_t named_width = 0);

/// The style of the numbers in the given columns. Refuses numbers such as 1,234 when nothing shows
/// whether they are whole.
[[nodiscard]] NumberStyle infer_number_style(std::span<const Record> rows,
                                             const std::vector<std::size_t>& columns,
                                             char delimiter);

}  // namespace lnrsi::io
