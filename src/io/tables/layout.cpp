#include "io/tables/layout.hpp"

#include <algorithm>
#include <array>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"
#include "io/tables/header.hpp"

namespace lnrsi::io {
namespace {

Column::Kind infer_column_kind(const std::vector<const Record*>& body, std::size_t column) {
  std::size_t numbers = 0;
  std::size_t words = 0;
  for (const Record* row : body) {
    const CellKind kind = classify_cell(row->cells[column]);
    numbers += kind == CellKind::number || kind == CellKind::decorated;
    words += kind == CellKind::text;
  }
  if (numbers + words == 0) return Column::Kind::unknown;
  // A few words among numbers are mistakes to point out; they must not hide the column.
  return 3 * numbers >= words ? Column::Kind::numbers : Column::Kind::words;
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
void drop_total_row(Layout& layout, std::span<const Record> rows) {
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
    if (std::ranges::any_of(rows, repeats)) return;
    layout.notes.push_back(text("the last row, ", cited(word), ", was left out"));
    layout.rows = layout.rows.substr(0, start);
    return;
  }
}

}  // namespace

Layout infer_layout(std::string_view content, const TableOptions& options,
                    std::string_view delimiters) {
  const Sample sample = sample_table(content, delimiters);
  const std::vector<const Record*> body = sample.body();
  if (body.empty()) throw InputError("the file holds no data");

  Layout layout{.delimiter = sample.delimiter};
  std::vector<std::size_t> numeric;
  for (std::size_t column = 0; column < sample.width; ++column) {
    check_interrupt();
    layout.columns.push_back({.kind = infer_column_kind(body, column)});
    if (layout.columns.back().kind == Column::Kind::numbers) numeric.push_back(column);
  }
  for (const Record* row : body)
    layout.least_cells = std::max(layout.least_cells, row->filled_size());

  Header header = find_header(sample, numeric, layout.least_cells, options.header);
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
  drop_total_row(layout, rows);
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
  const std::string& name = columns[column].name;
  return text("column ", column + 1, name.empty() ? "" : " (" + cited(name) + ")");
}

}  // namespace lnrsi::io
