// Reads the columns of a table that are features.

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/columns/choice.hpp"
#include "io/contents.hpp"
#include "io/labels.hpp"

namespace lnrsi::io {
namespace {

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

/// The columns that the user has not ruled out, as their first rows show them.
std::vector<OfferedColumn> offer_columns(const Layout& layout, const Selection& selection,
                                         const std::vector<std::size_t>& labels) {
  using enum OfferedColumn::Holds;
  const std::vector<bool> wanted = marked_columns(layout, selection.table.columns);
  const std::vector<bool> ignored = marked_columns(layout, selection.table.ignore);
  require_memory(2. * sizeof(OfferedColumn) * double(wanted.size()), "listing the table's columns");
  std::vector<OfferedColumn> offers;
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    if (ignored[i] || std::ranges::count(labels, i) > 0) continue;
    if (!selection.table.columns.empty() && !wanted[i]) continue;
    const Column& column = layout.columns[i];
    auto holds = column.kind == Column::Kind::unknown ? nothing : numbers;
    if (column.kind == Column::Kind::words) {
      holds = selection.takes_categories && (wanted[i] || !column.is_varied) ? words
              : wanted[i]                                                    ? numbers
                                                                             : text;
    }
    if (!wanted[i] && column.role != Role::none) holds = text;
    offers.push_back({i, column.name, column.role, holds,
                      wanted[i] ? OfferedColumn::Request::named : OfferedColumn::Request::none});
    offers.back().is_logical = column.is_logical;
  }
  return offers;
}

/// Settles what a column holds that had no value in the first rows.
OfferedColumn::Holds settle_late_column(const Layout& layout, const Table& table,
                                        std::size_t column) {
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
  return has_number      ? OfferedColumn::Holds::numbers
         : text_line > 0 ? OfferedColumn::Holds::words
                         : OfferedColumn::Holds::nothing;
}

/// Parses the offered columns, and those that the layout already has as words. A column whose words
/// start late is parsed again.
Table parse_offers(Layout& layout, std::vector<OfferedColumn>& offers, bool takes_categories) {
  using Holds = OfferedColumn::Holds;
  for (const OfferedColumn& offer : offers) {
    Column::Kind& kind = layout.columns[offer.place].kind;
    if (offer.holds == Holds::numbers) kind = Column::Kind::numbers;
    if (offer.holds == Holds::words) kind = Column::Kind::categories;
    if (offer.holds == Holds::nothing) kind = Column::Kind::unknown;
  }
  Table table = parse_table(layout);
  bool has_late_words = false;
  for (OfferedColumn& offer : offers) {
    check_interrupt();
    offer.slot = table.slots[offer.place];
    if (offer.holds == Holds::words) offer.words = table.categories[offer.slot];
    if (offer.holds != Holds::nothing) continue;
    offer.holds = settle_late_column(layout, table, offer.place);
    const bool is_named = offer.request != OfferedColumn::Request::none;
    if (offer.holds == Holds::nothing && is_named) offer.holds = Holds::numbers;
    if (offer.holds == Holds::words && !takes_categories) offer.holds = Holds::text;
    has_late_words |= offer.holds == Holds::words;
  }
  if (!has_late_words) return table;
  table = {};
  return parse_offers(layout, offers, takes_categories);
}

/// Keeps the features, without a second copy of the matrix.
void keep_features(Matrix& numbers, const std::vector<OfferedColumn>& offers,
                   const std::vector<Feature>& features) {
  const auto is_number = [](const Feature& feature) { return feature.places.empty(); };
  if (std::ssize(features) == numbers.cols() && std::ranges::all_of(features, is_number)) return;
  const Index rows = numbers.rows();
  double* next = numbers.data();
  for (Index row = 0; row < rows; ++row) {
    if (row % kRowsPerInterruptCheck == 0) check_interrupt();
    for (const Feature& feature : features) {
      const double cell = numbers(row, offers[feature.offer].slot);
      *next++ = is_number(feature) ? cell : feature.places[static_cast<std::size_t>(cell)];
    }
  }
  const Index size = next - numbers.data();
  numbers.resize(numbers.size(), 1);
  numbers.conservativeResize(size, 1);
  numbers.resize(rows, std::ssize(features));
}

/// The column that names the points: one headed as an ID, or else text in the first column.
std::optional<std::size_t> name_column(const Layout& layout) {
  if (const auto id = layout.with_role(Role::id)) return id;
  const Column& first = layout.columns[0];
  if (first.kind == Column::Kind::words && first.role == Role::none) return 0;
  return {};
}

std::vector<std::string> take_names(const Layout& layout, Table& table, std::size_t column) {
  const Index slot = table.slots[column];
  if (layout.columns[column].kind == Column::Kind::words) return std::move(table.words[slot]);
  std::vector<std::string> names;
  if (layout.columns[column].kind != Column::Kind::categories) return names;
  require_memory(double(table.lines.size()) * sizeof(std::string), "the points' names");
  names.reserve(table.lines.size());
  for (const double place : table.numbers.col(slot)) {
    names.push_back(table.categories[slot][static_cast<std::size_t>(place)]);
  }
  return names;
}

}  // namespace

Contents read_features(Layout layout, const Selection& selection) {
  const auto truth = truth_column(layout, selection);
  const auto known = known_column(layout, selection);
  std::optional<std::size_t> names = name_column(layout);
  if (names == truth || names == known) names.reset();
  std::vector<std::size_t> labels;
  for (const auto& column : {truth, known}) {
    if (column) labels.push_back(*column);
  }
  std::vector<OfferedColumn> offers = offer_columns(layout, selection, labels);
  std::vector<std::string> notes;
  std::unordered_set<std::string_view> present;
  for (const Column& column : layout.columns) present.insert(column.name);
  const auto is_present = [&](const std::string& name) { return present.contains(name); };
  if (!selection.follows_input || std::ranges::all_of(selection.expected.names, is_present) ||
      !layout.has_header) {
    expect_columns(offers, selection.expected, notes);
  }
  for (Column& column : layout.columns) column.kind = Column::Kind::skipped;
  for (const auto& column : {truth, known, names}) {
    if (column) layout.columns[*column].kind = Column::Kind::words;
  }
  Table table = parse_offers(layout, offers, selection.takes_categories);
  ColumnChoice choice =
      choose_columns(table.numbers, offers,
                     {selection.leaves_out_dates, selection.takes_categories, true, layout.style,
                      selection.missing, selection.expected_features});

  Contents contents{.notes = table.notes};
  append(contents.notes, notes);
  append(contents.notes, choice.notes);
  if (truth) contents.truth = labels_of_column(layout, table, *truth, Gaps::allowed);
  if (known) contents.known = labels_of_column(layout, table, *known, Gaps::allowed);
  for (const Feature& feature : choice.features) {
    if (offers[feature.offer].place == names) names.reset();
    if (layout.has_header) contents.column_names.push_back(offers[feature.offer].name);
  }
  if (names) contents.row_names = take_names(layout, table, *names);
  keep_features(table.numbers, offers, choice.features);
  contents.categories = take_categories(choice);
  contents.array.shape = {table.numbers.rows(), table.numbers.cols()};
  contents.array.values = std::move(table.numbers);
  return contents;
}

}  // namespace lnrsi::io
