#include "io/tables/layout.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"
#include "io/tables/header.hpp"

namespace lnrsi::io {
namespace {

/// The cells of one column in the first rows.
struct ColumnTally {
  std::size_t numbers = 0;
  std::size_t words = 0;
  std::size_t logical = 0;
  std::size_t distinct = 0;  ///< Counted only if there are words.
};

ColumnTally tally_column(const std::vector<const Record*>& body, std::size_t column) {
  ColumnTally tally;
  for (const Record* row : body) {
    const CellKind kind = classify_cell(row->cells[column]);
    tally.numbers += kind == CellKind::number || kind == CellKind::decorated;
    tally.logical += parse_logical(row->cells[column]).has_value();
    tally.words += kind == CellKind::text;
  }
  if (tally.words == 0) return tally;
  std::set<std::string_view> distinct;
  for (const Record* row : body) {
    if (!is_missing(row->cells[column])) distinct.insert(row->cells[column]);
  }
  tally.distinct = distinct.size();
  return tally;
}

std::vector<Column> infer_columns(const std::vector<const Record*>& body, std::size_t width) {
  constexpr std::size_t kMostMixedValues = 12;
  require_memory(2. * sizeof(Column) * double(width), "listing the table's columns");
  std::vector<Column> columns(width);
  std::vector<std::size_t> mixed;
  std::ptrdiff_t lead_of_categories = 0;
  for (std::size_t i = 0; i < width; ++i) {
    check_interrupt();
    const auto [numbers, words, logical, distinct] = tally_column(body, i);
    if (numbers + words == 0) continue;
    // A few words among numbers are mistakes to point out; they must not hide the column.
    const bool has_numbers = 3 * numbers >= words;
    columns[i].kind = has_numbers ? Column::Kind::numbers : Column::Kind::words;
    columns[i].is_logical = logical > 0;
    columns[i].is_varied = distinct > kMostCategories;
    const bool repeats = words > 1 && 2 * distinct <= body.size();
    if (has_numbers && repeats && distinct <= kMostMixedValues) {
      mixed.push_back(i);
    } else {
      lead_of_categories += has_numbers ? -1 : int{repeats};
    }
  }
  // But among categories, so is a column of 2, 3, 4 and "5 or more".
  if (lead_of_categories > 0) {
    for (const std::size_t i : mixed) columns[i].kind = Column::Kind::words;
  }
  return columns;
}

bool has_expected_name(const Record& record, const Columns& expected) {
  const std::set<std::string_view> names(expected.names.begin(), expected.names.end());
  return std::ranges::any_of(record.cells, [&](std::string_view cell) {
    return classify_cell(cell) == CellKind::text && names.contains(cell);
  });
}

bool is_expected_word(std::string_view word, const Columns* expected) {
  const auto has_word = [&](const auto& words) { return std::ranges::count(words, word) > 0; };
  return expected && std::ranges::any_of(expected->categories, has_word);
}

/// pandas and R write their row names under an empty heading.
bool starts_with_row_names(const Layout& layout, std::span<const Record> rows) {
  if (!layout.has_header || layout.columns.size() < 2 || !layout.columns[0].name.empty()) {
    return false;
  }
  return layout.columns[0].kind == Column::Kind::words ||
         std::ranges::all_of(rows, [](const Record& row) {
           return row.is_comment || is_whole_number(row.cells[0]);
         });
}

/// Leaves out a last row that a spreadsheet's user added to sum up the others.
void drop_total_row(Layout& layout, std::span<const Record> rows, const Columns* expected) {
  constexpr std::array kTotals = {"total", "totals", "grand total", "sum", "mean", "average"};
  const std::size_t start = layout.rows.rfind('\n', layout.rows.find_last_not_of(" \t\n,;|\""));
  if (start == std::string_view::npos || layout.columns.size() < 2) return;
  RecordReader reader(layout.rows.substr(start + 1), layout.delimiter);
  Record last;
  if (!reader.next(last)) return;
  for (std::size_t column = 0; column < last.cells.size(); ++column) {
    const std::string_view word = last.cells[column];
    if (std::ranges::find(kTotals, lower_case(word)) == kTotals.end()) continue;
    const auto repeats = [&](const Record& row) {
      return row.offset - rows[0].offset <= start && column < row.cells.size() &&
             row.cells[column] == word;
    };
    if (std::ranges::any_of(rows, repeats) || is_expected_word(word, expected)) return;
    layout.notes.push_back(text("the last row, ", cited(word), ", was left out"));
    layout.rows = layout.rows.substr(0, start);
    return;
  }
}

}  // namespace

Layout infer_layout(std::string_view content, const TableOptions& options,
                    const LayoutHints& hints) {
  Sample sample = sample_table(content, hints.delimiters, hints.missing);
  if (sample.body().empty()) throw InputError("the file holds no data");
  Layout layout{.delimiter = sample.delimiter,
                .columns = infer_columns(sample.body(), sample.width),
                .missing = hints.missing};
  if (layout.columns[0].kind == Column::Kind::words) {
    layout.named_width = sample.width;
    Sample named = sample_with(content, sample.delimiter, hints.missing, sample.width);
    if (named.width == sample.width) sample = std::move(named);
  }
  const std::vector<const Record*> body = sample.body();
  std::vector<std::size_t> numeric;
  for (std::size_t column = 0; column < sample.width; ++column) {
    if (layout.columns[column].kind == Column::Kind::numbers) numeric.push_back(column);
  }
  for (const Record* row : body)
    layout.least_cells = std::max(layout.least_cells, row->filled_size());

  std::optional<bool> has_header = options.header;
  if (!has_header && hints.expected && has_expected_name(sample.records[0], *hints.expected)) {
    has_header = true;
  }
  Header header = find_header(sample, numeric, layout.least_cells, has_header);
  const auto rows = std::span(sample.records).subspan(header.first_row);
  if (rows.empty()) throw InputError("the file holds a header, but no data below it");
  layout.rows = content.substr(rows[0].offset);
  layout.first_line = rows[0].line;
  layout.notes = std::move(header.notes);
  layout.has_header = !header.names.empty();
  for (std::size_t column = 0; column < header.names.size(); ++column) {
    layout.columns[column].role = role_of(header.names[column]);
    layout.columns[column].name = std::move(header.names[column]);
  }
  if (starts_with_row_names(layout, rows)) layout.columns[0].role = Role::id;

  std::erase_if(numeric, [&](std::size_t c) { return layout.columns[c].role != Role::none; });
  layout.style = options.decimal_mark ? NumberStyle{*options.decimal_mark, true}
                                      : infer_number_style(rows, numeric, sample.delimiter);
  if (!numeric.empty()) drop_total_row(layout, rows, hints.expected);
  return layout;
}

std::optional<std::size_t> Layout::find(std::string_view name) const {
  if (name.empty()) return {};
  auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) {
    found =
        std::ranges::find(columns, lower_case(name), [](auto& c) { return lower_case(c.name); });
  }
  if (found != columns.end()) return found - columns.begin();
  const double number = is_whole_number(name) ? parse_number(name).value_or(0) : 0;
  if (number < 1 || number > static_cast<double>(columns.size())) return {};
  return static_cast<std::size_t>(number) - 1;
}

std::size_t Layout::named(std::string_view name) const {
  if (const auto column = find(name)) return *column;
  throw InputError(text("there is no column ", cited(name), "; give ", describe_choices()));
}

std::string Layout::describe_choices() const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(cited(column.name));
  return text("a number from 1 to ", columns.size(), has_header ? ", or " + listed(names) : "");
}

std::optional<std::size_t> Layout::with_role(Role role) const {
  const auto found = std::ranges::find(columns, role, &Column::role);
  if (found == columns.end()) return {};
  return found - columns.begin();
}

std::string Layout::describe(std::size_t column) const {
  return describe_column(column, columns[column].name);
}

std::string describe_column(std::size_t place, const std::string& name) {
  return text("column ", place + 1, name.empty() ? "" : " (" + cited(name) + ")");
}

}  // namespace lnrsi::io
