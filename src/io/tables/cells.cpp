#include "io/tables/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "io/bytes/words.hpp"
#include "io/tables/digits.hpp"

namespace lnrsi::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kLongestRespelled = 400;
constexpr std::array kMissingWords = {"na"sv,   "n/a"sv,  "#n/a"sv, "<na>"sv,
                                      "null"sv, "none"sv, "nan"sv,  "?"sv};
constexpr std::array kIdNames = {"id"sv,     "ids"sv, "index"sv, "idx"sv,
                                 "name"sv,   "row"sv, "file"sv,  "filename"sv,
                                 "sample"sv, "#"sv,   "no."sv,   "unnamed: 0"sv};
constexpr std::array kLabelNames = {"label"sv,    "labels"sv,  "class"sv,  "classes"sv,
                                    "target"sv,   "targets"sv, "truth"sv,  "cluster"sv,
                                    "category"sv, "group"sv,   "species"sv};

bool is_among(std::string_view word, const auto& words) {
  return std::ranges::find(words, word) != words.end();
}

bool parse_plain_number(std::string_view cell, char mark, double& value) {
  const char* const start = cell.data();
  const char* const end = start + cell.size();
  return !cell.empty() && scan_number(start, end, mark, value) == end;
}

/// Replaces the signs and spaces of typography, and Fortran's exponent, by plain ones.
std::string in_plain_signs(std::string_view cell) {
  constexpr std::array<std::pair<std::string_view, char>, 4> kSigns = {
      {{"\u2212", '-'}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u2009", ' '}}};
  std::string plain(cell);
  for (const auto& [fancy, sign] : kSigns) {
    for (std::size_t at = 0; (at = plain.find(fancy, at)) != std::string::npos;) {
      plain.replace(at, fancy.size(), 1, sign);
    }
  }
  const std::size_t fortran = std::min(plain.find("D+"), plain.find("D-"));
  if (fortran != std::string::npos) plain[fortran] = 'e';
  plain.erase(plain.find_last_not_of(' ') + 1).erase(0, plain.find_first_not_of(' '));
  return plain.starts_with('+') && !plain.starts_with("+-") ? plain.substr(1) : plain;
}

/// Removes the separators between groups of exactly three digits.
void ungroup_digits(std::string& number, char mark) {
  const auto digits_from = [&](std::size_t at) {
    return std::min(number.find_first_not_of(kDigits, at), number.size()) - at;
  };
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  const std::size_t leading = digits_from(first);
  if (leading < 1 || leading > 3 || number[first] == '0') return;
  std::size_t at = first + leading;
  const char separator = number[at];
  if (separator == mark || ",. '"sv.find(separator) == std::string_view::npos) return;
  for (; number[at] == separator && digits_from(at + 1) == 3; at += 3) number.erase(at, 1);
}

bool is_number_in_any_style(std::string_view cell) {
  return parse_number(cell, {'.', true}) || parse_number(cell, {',', true});
}

bool is_decorated_number(std::string_view cell) {
  for (const std::string_view before : {"$"sv, "-$"sv, "\u20ac"sv, "\u00a3"sv, "("sv, "<"sv}) {
    if (!cell.starts_with(before)) continue;
    cell.remove_prefix(before.size());
    return is_number_in_any_style(cell.substr(0, cell.find(')')));
  }
  if (cell.ends_with('%') || cell.ends_with('-')) {
    return is_number_in_any_style(cell.substr(0, cell.size() - 1));
  }
  constexpr std::size_t kLongestUnit = 5;
  const std::size_t space = cell.rfind(' ');
  return space != std::string_view::npos && cell.size() - space - 1 <= kLongestUnit &&
         is_number_in_any_style(cell.substr(0, space));
}

}  // namespace

std::optional<double> parse_number(std::string_view cell, NumberStyle style) {
  double value = 0;
  if (parse_plain_number(cell, style.decimal_mark, value)) return value;
  if (cell.size() > kLongestRespelled || cell.find_first_of(kDigits) == std::string_view::npos) {
    return {};
  }
  std::string plain = in_plain_signs(cell);
  if (style.grouped) ungroup_digits(plain, style.decimal_mark);
  if (parse_plain_number(plain, style.decimal_mark, value)) return value;
  return {};
}

bool is_missing(std::string_view cell) {
  return cell.empty() || (cell.size() <= 4 && is_among(lower_case(cell), kMissingWords));
}

std::vector<double> missing_numbers(const std::vector<std::string>& missing) {
  std::vector<double> numbers;
  for (const std::string& word : missing) {
    if (const auto value = parse_number(word)) numbers.push_back(*value);
  }
  return numbers;
}

std::optional<double> parse_logical(std::string_view cell) {
  if (cell.size() > "false"sv.size() || (!cell.ends_with('e') && !cell.ends_with('E'))) return {};
  const std::string lower = lower_case(cell);
  return lower == "true" || lower == "false" ? std::optional<double>(lower == "true")
                                             : std::nullopt;
}

std::string normal_word(const std::string& word, NumberStyle style) {
  const std::string_view digits =
      std::string_view(word).substr(0, word.size() - (word.ends_with(".0") ? 2 : 0));
  if (is_whole_number(digits)) return std::string(digits);
  const auto value = parse_number(word, style);
  return value ? spell_number(*value) : word;
}

bool is_whole_number(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  return !cell.empty() && cell.find_first_not_of(kDigits) == std::string_view::npos;
}

CellKind classify_cell(std::string_view cell) {
  if (cell.empty()) return CellKind::empty;
  if (is_missing(cell)) return CellKind::missing;
  if (is_number_in_any_style(cell) || parse_logical(cell)) return CellKind::number;
  return is_decorated_number(cell) ? CellKind::decorated : CellKind::text;
}

Role role_of(std::string_view name) {
  const std::string lower = lower_case(name);
  const std::size_t gap = lower.find_last_of(" _-.");
  const std::string first = lower.substr(0, lower.find_first_of(" _-."));
  const std::string last = gap == std::string::npos ? "" : lower.substr(gap + 1);
  if (is_among(lower, kLabelNames) || last == "label" || last == "class" ||
      (last == "id" && is_among(first, kLabelNames))) {
    return Role::label;
  }
  // SampleID and userId, but not ACID.
  const bool camel_id = name.size() > 2 && lower.ends_with("id") && name[name.size() - 2] == 'I' &&
                        name[name.size() - 3] >= 'a';
  return is_among(lower, kIdNames) || last == "id" || camel_id ? Role::id : Role::none;
}

}  // namespace lnrsi::io
