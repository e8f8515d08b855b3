#pragma once

#include <string_view>

#include "lnrsi/types.hpp"

namespace lnrsi::io {

/// Such as 2024-01-31, 31.1.2024 or 1/31/24, with or without a time after it.
[[nodiscard]] bool is_written_date(std::string_view word);

enum class DateLikeness {
  none,
  possible,
  likely,
  stated,  ///< By a heading such as "date".
};

/// Whether a column of numbers holds calendar years, a spreadsheet's serial dates, dates written as
/// 20240131, or Unix times.
[[nodiscard]] DateLikeness date_likeness(std::string_view name, const Points& cells, Index slot);

}  // namespace lnrsi::io
