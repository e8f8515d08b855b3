#include "io/tables/header.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "io/bytes/words.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi::io {
namespace {

using Places = std::vector<std::size_t>;
using Records = std::span<const Record>;

/// Below these sizes, a row of data may count or climb by chance.
constexpr std::size_t kSurelyCounting = 5;
constexpr std::size_t kSurelyClimbing = 8;

std::string_view cell_at(const Record& record, std::size_t column) {
  return column < record.cells.size() ? record.cells[column] : std::string_view();
}

double number_at(const Record& record, std::size_t column) {
  const std::string_view cell = cell_at(record, column);
  return parse_number(cell).value_or(parse_number(cell, {','}).value_or(NAN));
}

struct CellTally {
  std::size_t numbers = 0;
  std::size_t missing = 0;
  std::size_t words = 0;
};

CellTally tally_cells(const Record& record, const Places& columns) {
  CellTally tally;
  for (const std::size_t column : columns) {
    if (column >= record.cells.size()) break;
    const CellKind kind = classify_cell(record.cells[column]);
    tally.numbers += kind == CellKind::number || kind == CellKind::decorated;
    tally.missing += kind == CellKind::missing;
    tally.words += kind == CellKind::text;
  }
  return tally;
}

/// Whether the first row has a name such as "label" that does not recur below it.
bool has_reserved_name(Records rows) {
  for (std::size_t column = 0; column < rows[0].cells.size(); ++column) {
    const std::string_view name = rows[0].cells[column];
    const auto recurs = [&](const Record& row) {
      const std::string_view below = cell_at(row, column);
      return below == name || role_of(below) != Role::none;
    };
    if (role_of(name) != Role::none && std::ranges::none_of(rows.subspan(1), recurs)) return true;
  }
  return false;
}

/// In a table of categories, the words of the first row recur below it unless they are headings.
bool has_unrepeated_words(Records rows) {
  std::size_t categories = 0;
  for (std::size_t column = 0; column < rows[0].cells.size(); ++column) {
    if (rows[0].cells[column].empty()) continue;
    std::set<std::string_view> below;
    for (const Record& row : rows.subspan(1)) below.insert(cell_at(row, column));
    if (below.empty() || 2 * below.size() >= rows.size()) continue;
    if (below.contains(rows[0].cells[column])) return false;
    ++categories;
  }
  return categories >= 2;
}

/// In a table of words, only a name such as "label" or a row's empty cells tell a title from data.
std::size_t find_first_wordy_row(Records records, std::size_t least_cells) {
  constexpr std::size_t kMostTitles = 10;
  const auto is_full = [&](const Record& record) {
    return !record.is_comment && record.filled_size() >= least_cells;
  };
  for (std::size_t i = 0; i < std::min(kMostTitles, records.size() / 2); ++i) {
    if (is_full(records[i]) && has_reserved_name(records.subspan(i))) return i;
  }
  return std::ranges::find_if(records, is_full) - records.begin();
}

/// Whether most of a record's words outside the columns of numbers recur beside numbers, as
/// categories do and headings do not.
bool has_categories_of(const Record& record, Records rows, const Places& numeric) {
  std::ptrdiff_t lead = 0;
  for (std::size_t column = 0; column < record.cells.size(); ++column) {
    const std::string_view word = record.cells[column];
    if (word.empty() || std::ranges::binary_search(numeric, column)) continue;
    const auto repeats = [&](const Record& row) {
      return cell_at(row, column) == word && tally_cells(row, numeric).numbers > 0;
    };
    lead += std::ranges::any_of(rows, repeats) ? 1 : -1;
  }
  return lead > 0;
}

std::size_t find_first_row(const Sample& sample, const Places& numeric, std::size_t least_cells) {
  if (numeric.empty()) return find_first_wordy_row(sample.records, least_cells);
  const auto is_surely_data = [&](const Record& record) {
    return !record.is_comment && record.cells.size() >= least_cells &&
           2 * tally_cells(record, numeric).numbers > numeric.size();
  };
  // A damaged first row must cause an error, rather than pass for a title.
  const auto may_be_data = [&](const Record& record) {
    const CellTally tally = tally_cells(record, numeric);
    if (record.is_comment || tally.numbers + tally.missing == 0) return false;
    if (record.cells.size() >= least_cells) return tally.numbers >= tally.words;
    return tally.words == 0 && (numeric[0] == 0 || 2 * tally.numbers > numeric.size());
  };
  const std::vector<Record>& records = sample.records;
  std::size_t first = std::ranges::find_if(records, is_surely_data) - records.begin();
  first = std::min<std::size_t>(first, sample.body().front() - records.data());
  for (std::size_t above = first; above-- > 0;) {
    const Record& record = records[above];
    if (may_be_data(record) ||
        (!record.is_comment && record.cells.size() >= least_cells &&
         has_categories_of(record, Records(records).subspan(first), numeric))) {
      first = above;
    } else if (!record.is_comment) {
      break;
    }
  }
  return first;
}

/// Whether the first row is 0, 1, 2 and so on, as pandas names the columns of an array.
bool has_counting_names(Records rows, Places numeric) {
  const bool has_corner = rows[0].cells[0].empty();
  if (has_corner) std::erase(numeric, 0);
  for (std::size_t i = 0; i < numeric.size(); ++i) {
    if (cell_at(rows[0], numeric[i]) != std::to_string(i)) return false;
  }
  if (numeric.size() < 2 || rows.size() < 2) return false;
  const auto has_whole_number = [&](const Record& row) {
    return std::ranges::any_of(numeric, [&](auto c) { return is_whole_number(cell_at(row, c)); });
  };
  if (has_corner || numeric.size() >= kSurelyCounting) return true;
  if (std::ranges::none_of(rows.subspan(1), has_whole_number)) return true;
  if (numeric.size() == 2) return false;
  throw InputError(text("line ", rows[0].line, " counts from 0, so it may be column names or a ",
                        "point; say which with --header or --no-header"));
}

/// Whether the first row alone climbs or falls steadily, and lies apart from the values below it,
/// as the wavelengths above spectra do.
bool has_axis_names(Records rows, Places numeric) {
  std::erase_if(numeric,
                [&](std::size_t c) { return c == 0 && std::isnan(number_at(rows[0], 0)); });
  if (numeric.size() < kSurelyClimbing || rows.size() < kSurelyClimbing) return false;
  const auto is_steady = [&](const Record& row) {
    const double direction = number_at(row, numeric[1]) - number_at(row, numeric[0]);
    return std::ranges::adjacent_find(numeric, [&](std::size_t left, std::size_t right) {
             return !((number_at(row, right) - number_at(row, left)) * direction > 0);
           }) == numeric.end();
  };
  const auto lies_apart = [&](std::size_t column) {
    const double name = number_at(rows[0], column);
    const auto above = [&](const Record& row) { return number_at(row, column) >= name; };
    const auto below = [&](const Record& row) { return number_at(row, column) <= name; };
    return std::ranges::none_of(rows.subspan(1), above) ||
           std::ranges::none_of(rows.subspan(1), below);
  };
  return is_steady(rows[0]) && std::ranges::none_of(rows.subspan(1), is_steady) &&
         2 * std::ranges::count_if(numeric, lies_apart) > std::ssize(numeric);
}

bool starts_with_text_or_count(Records rows) {
  const double first = number_at(rows[0], 0);
  return classify_cell(rows[0].cells[0]) == CellKind::text ||
         ((first == 0 || first == 1) && rows.size() > 1 && number_at(rows[1], 0) == first + 1);
}

/// The names that a record above the data gives to the columns, if it fits them.
std::vector<std::string> fitted_names(const Record& record, Records rows, std::size_t width,
                                      std::size_t least_cells) {
  if (record.filled_size() > width) return {};
  std::vector<std::string> names(record.cells.begin(), record.cells.end());
  if (names.size() < least_cells) {
    // R writes no name above its column of row names.
    if (names.size() < 2 || names.size() + 1 != least_cells || !starts_with_text_or_count(rows))
      return {};
    names.insert(names.begin(), "");
  }
  names.resize(width);
  if (const auto start = names[0].find_first_not_of('#'); start != std::string::npos) {
    names[0].erase(0, start);
  }
  return names;
}

/// Among titles, rows of groups and rows of units, the names are the most varied.
std::vector<std::string> choose_names(const Sample& sample, std::size_t first_row,
                                      std::size_t least_cells) {
  std::vector<std::string> best;
  std::tuple<bool, bool, std::size_t> best_merit;
  for (const Record& record : Records(sample.records).first(first_row)) {
    auto names =
        fitted_names(record, Records(sample.records).subspan(first_row), sample.width, least_cells);
    if (names.empty()) continue;
    std::set<std::string_view> distinct(names.begin(), names.end());
    distinct.erase("");
    const bool has_role =
        std::ranges::any_of(names, [](auto& n) { return role_of(n) != Role::none; });
    const std::tuple merit(!record.is_comment, has_role, distinct.size());
    if (merit <= best_merit) continue;
    best_merit = merit;
    best = std::move(names);
  }
  return best;
}

/// Names that do not fit the rows mean that the rows were split wrongly, or hide a label column.
void refuse_unfitted_names(const Sample& sample, std::size_t first_row, bool is_stated) {
  const Record& above = sample.records[first_row - 1];
  const bool looks_like_names =
      sample.delimiter == kBlanks
          ? std::ranges::any_of(above.cells, [](auto c) { return role_of(c) != Role::none; })
          : above.filled_size() > 1;
  const bool is_adjacent = above.line + 1 == sample.records[first_row].line;
  if (!is_stated && (!looks_like_names || !is_adjacent || above.is_comment)) return;
  throw InputError(text("line ", above.line, " has ", above.filled_size(), " names, but the rows ",
                        "have ", sample.width, " cells; if it is a title, add --no-header"));
}

}  // namespace

Header find_header(const Sample& sample, const Places& numeric, std::size_t least_cells,
                   std::optional<bool> stated) {
  Header header{find_first_row(sample, numeric, least_cells)};
  const std::size_t above = header.first_row;
  const Records rows = Records(sample.records).subspan(above);
  if (stated != false) header.names = choose_names(sample, above, least_cells);
  const bool is_named = std::ranges::count(header.names, "") * 2 < std::ssize(header.names);
  const bool is_only_comment = above == 1 && sample.records[0].is_comment;
  if (stated != false && (!is_named || is_only_comment) &&
      ((stated == true && header.names.empty()) || has_reserved_name(rows) ||
       (numeric.empty() && has_unrepeated_words(rows)) || has_counting_names(rows, numeric) ||
       has_axis_names(rows, numeric))) {
    header.names.assign(rows[0].cells.begin(), rows[0].cells.end());
    header.names.resize(sample.width);
    ++header.first_row;
    if (!stated && !numeric.empty()) {
      header.notes.push_back(
          text("line ", rows[0].line, " was read as column names (--no-header makes it a point)"));
    }
  } else if (stated != false && header.names.empty() && above > 0) {
    refuse_unfitted_names(sample, above, stated.has_value());
  }
  if (header.first_row > (header.names.empty() ? 0 : 1) &&
      header.first_row < sample.records.size()) {
    header.notes.push_back(text("the data starts on line ", sample.records[header.first_row].line));
  }
  return header;
}

}  // namespace lnrsi::io
