#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lnrsi::io {

struct NumberStyle {
  char decimal_mark = '.';
  /// Whether digits may be grouped in threes, as in 1,234.5, 1.234,5 and 1 234,5.
  bool grouped = false;
};

/// The number that is the whole of `cell`, if any.
[[nodiscard]] std::optional<double> parse_number(std::string_view cell, NumberStyle style = {});

/// Whether a cell is empty or says that its value is missing, as NA does.
[[nodiscard]] bool is_missing(std::string_view cell);

/// Those of the values of --missing that are numbers.
[[nodiscard]] std::vector<double> missing_numbers(const std::vector<std::string>& missing);

/// 1 for True and 0 for False, in any case.
[[nodiscard]] std::optional<double> parse_logical(std::string_view cell);

/// 1, 1.0 and 1e0 are one label or category. Long integers keep their digits.
[[nodiscard]] std::string normal_word(const std::string& word, NumberStyle style = {});

/// Digits alone, after any minus sign.
[[nodiscard]] bool is_whole_number(std::string_view cell);

enum class CellKind {
  empty,
  missing,
  number,     ///< In any style, or True or False.
  decorated,  ///< Meant as a number, but with a unit or an accountant's sign: 12 kg, $12, (12).
  text,
};

[[nodiscard]] CellKind classify_cell(std::string_view cell);

/// What a column's name says that it holds, if not a measurement.
enum class Role { none, id, label };

[[nodiscard]] Role role_of(std::string_view name);

}  // namespace lnrsi::io
