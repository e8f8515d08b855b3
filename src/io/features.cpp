// Chooses the columns of a table that are features.

#include <algorithm>
#include <cmath>
#include <set>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/contents.hpp"
#include "io/labels.hpp"

namespace lnrsi::io {
namespace {

/// In fewer rows, a measurement may count by chance.
constexpr Index kRowsOfACounter = 5;
constexpr Index kRowsPerInterruptCheck = 1024;

/// Marks the listed columns and ranges of columns.
std::vector<bool> marked_columns(const Layout& layout, const std::vector<std::string>& list) {
  std::vector<bool> marks(layout.columns.size());
  for (const std::string& item : list) {
    const std::size_t dash = layout.find(item) ? std::string::npos : item.find('-');
    const std::size_t first = layout.named(item.substr(0, dash));
    const std::size_t last =
        dash == std::string::npos ? first : layout.named(item.substr(dash + 1));
    for (std::size_t c = std::min(first, last); c <= std::max(first, last); ++c) marks[c] = true;
  }
  return marks;
}

bool counts_rows(const Matrix& numbers, Index slot) {
  if (numbers.rows() < kRowsOfACounter || (numbers(0, slot) != 0 && numbers(0, slot) != 1)) {
    return false;
  }
  for (Index row = 1; row < numbers.rows(); ++row) {
    if (numbers(row, slot) != numbers(row - 1, slot) + 1) return false;
  }
  return true;
}

/// Whether a column holds a few whole numbers, many times each, beside one of fractions.
bool looks_like_labels(const Matrix& numbers, Index slot, Index beside) {
  constexpr Index kRowsPerLabel = 5;
  constexpr Index kMostLabels = 100;
  std::set<double> labels;
  bool has_fraction = false;
  for (Index row = 0; row < numbers.rows(); ++row) {
    const double value = numbers(row, slot);
    if (value != std::floor(value)) return false;
    labels.insert(value);
    if (std::ssize(labels) > std::min(kMostLabels, numbers.rows() / kRowsPerLabel)) return false;
    has_fraction |= numbers(row, beside) > std::floor(numbers(row, beside));
  }
  return has_fraction && labels.size() > 1;
}

/// Points out a first or last feature that may be labels under no known heading.
void doubt_outer_columns(const Layout& layout, const Table& table,
                         const std::vector<std::size_t>& features,
                         std::vector<std::string>& notes) {
  if (features.size() < 2) return;
  for (const auto& [outer, inner] :
       {std::pair(features[0], features[1]), {features.back(), features.end()[-2]}}) {
    if (!looks_like_labels(table.numbers, table.slots[outer], table.slots[inner])) continue;
    notes.push_back(text(layout.describe(outer),
                         " is used as a feature, but looks like labels; if so, add --truth ",
                         outer + 1, " or --ignore ", outer + 1));
  }
}

/// Settles the kind of a column that had no value in the first rows.
Column::Kind settle_kind(const Layout& layout, const Table& table, std::size_t column) {
  bool has_number = false;
  Index text_line = 0;
  for (Index row = 0; row < table.numbers.rows(); ++row) {
    const double value = table.numbers(row, table.slots[column]);
    has_number |= std::isfinite(value);
    if (std::isinf(value) && text_line == 0) text_line = table.lines[row];
  }
  if (has_number && text_line > 0) {
    throw InputError(text("line ", text_line, ", ", layout.describe(column), ": text stands among ",
                          "numbers; correct it, or leave the column out with --ignore ",
                          column + 1));
  }
  return has_number      ? Column::Kind::numbers
         : text_line > 0 ? Column::Kind::words
                         : Column::Kind::unknown;
}

/// Keeps the listed columns, which ascend, without a second copy of the matrix.
void keep_columns(Table& table, const std::vector<std::size_t>& kept) {
  Matrix& numbers = table.numbers;
  if (std::ssize(kept) == numbers.cols()) return;
  const Index rows = numbers.rows();
  double* next = numbers.data();
  for (Index row = 0; row < rows; ++row) {
    if (row % kRowsPerInterruptCheck == 0) check_interrupt();
    for (const std::size_t column : kept) *next++ = numbers(row, table.slots[column]);
  }
  const Index size = next - numbers.data();
  numbers.resize(numbers.size(), 1);
  numbers.conservativeResize(size, 1);
  numbers.resize(rows, std::ssize(kept));
}

/// The column that names the points: one headed as an ID, or else text in the first column.
std::optional<std::size_t> name_column(const Layout& layout) {
  if (const auto id = layout.with_role(Role::id)) return id;
  const Column& first = layout.columns[0];
  if (first.kind == Column::Kind::words && first.role == Role::none) return 0;
  return {};
}

}  // namespace

Contents read_features(Layout layout, const Selection& selection) {
  const bool are_listed = !selection.table.columns.empty();
  const std::vector<bool> wanted = marked_columns(layout, selection.table.columns);
  const std::vector<bool> ignored = marked_columns(layout, selection.table.ignore);
  const auto truth = truth_column(layout, selection);
  const std::size_t none = layout.columns.size();
  std::size_t names = name_column(layout).value_or(none);
  if (names != none && (wanted[names] || names == truth)) names = none;

  std::vector<std::string> left_out;
  std::vector<std::size_t> candidates;
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    Column& column = layout.columns[i];
    const bool is_offered = i != truth && !ignored[i] && (!are_listed || wanted[i]);
    if (is_offered &&
        (wanted[i] || (column.role == Role::none && column.kind != Column::Kind::words))) {
      if (wanted[i]) column.kind = Column::Kind::numbers;
      candidates.push_back(i);
      continue;
    }
    const auto reason = column.role == Role::id      ? "names"
                        : column.role == Role::label ? "labels"
                                                     : "text";
    if (is_offered) left_out.push_back(text(layout.describe(i), " as ", reason));
    column.kind = i == truth || i == names ? Column::Kind::words : Column::Kind::skipped;
  }

  Table table = parse_table(layout);
  Contents contents{.notes = table.notes};
  std::vector<std::size_t> kept;
  for (const std::size_t i : candidates) {
    check_interrupt();
    const Column& column = layout.columns[i];
    const auto kind =
        column.kind == Column::Kind::unknown ? settle_kind(layout, table, i) : column.kind;
    if (kind != Column::Kind::numbers) {
      if (kind == Column::Kind::words || !column.name.empty()) {
        left_out.push_back(layout.describe(i) +
                           (kind == Column::Kind::words ? " as text" : " as empty"));
      }
    } else if (!wanted[i] && candidates.size() > 1 && counts_rows(table.numbers, table.slots[i])) {
      left_out.push_back(layout.describe(i) + " as a row counter");
    } else {
      kept.push_back(i);
      if (layout.has_header) contents.column_names.push_back(column.name);
    }
  }
  if (kept.empty()) {
    throw InputError("the table has no column of measurements" +
                     (left_out.empty() ? "" : "; left out: " + listed(left_out)));
  }
  if (!left_out.empty()) {
    contents.notes.push_back("left out " + listed(left_out) + "; --columns chooses the features");
  }
  if (!are_listed) doubt_outer_columns(layout, table, kept, contents.notes);
  if (truth) contents.truth = labels_of_column(layout, table, *truth);
  if (names != none) contents.row_names = std::move(table.words[table.slots[names]]);
  keep_columns(table, kept);
  contents.array.shape = {table.numbers.rows(), table.numbers.cols()};
  contents.array.values = std::move(table.numbers);
  return contents;
}

}  // namespace lnrsi::io
