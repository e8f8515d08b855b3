#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/tables/dialect.hpp"

namespace lnrsi::io {

struct Header {
  std::size_t first_row = 0;       ///< The sample's first record of data.
  std::vector<std::string> names;  ///< One for each column, or none.
  std::vector<std::string> notes;
};

/// Tells the titles and the header from the data. `numeric` lists the columns of numbers, and
/// `stated` is whether the user says that there is a header. Refuses what could be either.
[[nodiscard]] Header find_header(const Sample& sample, const std::vector<std::size_t>& numeric,
                                 std::size_t least_cells, std::optional<bool> stated);

}  // namespace lnrsi::io
