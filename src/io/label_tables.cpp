// Finds the labels, and the names of their points, in delimited text.

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "io/labels.hpp"

namespace lnrsi::io {
namespace {

bool are_all_distinct(const std::vector<std::string>& words) {
  std::unordered_set<std::string_view> seen;
  return std::ranges::all_of(words, [&](const auto& word) { return seen.insert(word).second; });
}

/// The column that names the points: one that holds their names, or is headed so, or else the
/// first.
std::optional<std::size_t> choose_name_column(const Layout& layout, const Table& table,
                                              const Labelled& points) {
  const auto id = layout.with_role(Role::id);
  if (layout.columns.size() < 2) return {};
  if (points.names && !points.names->empty()) {
    const std::unordered_set<std::string_view> known(points.names->begin(), points.names->end());
    for (std::size_t column = 0; column < layout.columns.size(); ++column) {
      if (table.slots[column] < 0 || layout.columns[column].role == Role::label) continue;
      const std::vector<std::string>& words = table.words[table.slots[column]];
      const auto is_name = [&](auto& word) { return known.contains(word) && !parse_number(word); };
      if (2 * std::ranges::count_if(words, is_name) >= std::ssize(words) && are_all_distinct(words))
        return column;
    }
  }
  if (id || table.slots[0] < 0) return id;
  const std::vector<std::string>& first = table.words[table.slots[0]];
  const auto is_measured = [](const std::string& word) {
    return !is_whole_number(word) && parse_number(word);
  };
  if (!are_all_distinct(first) || std::ranges::any_of(first, is_measured)) return {};
  return 0;
}

/// Beside names, which all differ, and beside empty columns, a lone column holds the labels.
std::size_t choose_label_column(const Layout& layout, const Table& table,
                                std::optional<std::size_t> names) {
  std::vector<std::size_t> filled;
  for (std::size_t column = 0; column < layout.columns.size(); ++column) {
    const auto is_filled = [](const std::string& word) { return !word.empty(); };
    if (std::ranges::any_of(table.words[table.slots[column]], is_filled)) filled.push_back(column);
  }
  if (filled.size() > 1 && names) std::erase(filled, *names);
  if (filled.size() > 1) {
    std::erase_if(filled, [&](auto c) { return are_all_distinct(table.words[table.slots[c]]); });
  }
  if (filled.size() == 1) return filled[0];
  throw InputError(text("the table has ", layout.columns.size(),
                        " columns; name or number the one that holds the labels, as FILE:COLUMN"));
}

/// A list of one column has an empty line where a label is missing. Parsing passed those over.
void restore_empty_lines(std::string_view content, const Layout& layout, const Table& table,
                         Index expected, NamedLabels& found) {
  const Index first = layout.has_header ? 2 : 1;
  const Index lines = std::ranges::count(content, '\n') + !content.ends_with('\n') + 1 - first;
  if (std::ssize(found.labels) >= expected || (lines != expected && lines != expected + 1) ||
      table.lines[0] < first) {
    return;
  }
  Labels placed(lines, kRejected);
  for (std::size_t i = 0; i < found.labels.size(); ++i)
    placed[table.lines[i] - first] = found.labels[i];
  found.labels = std::move(placed);
}

/// A first word that occurs once is a heading, if the list is one too long or it is no point's
/// name.
void drop_heading(NamedLabels& found, const Labelled& points) {
  const bool is_one_over = points.count && std::ssize(found.labels) == *points.count + 1;
  const auto is_point = [&](std::size_t row) {
    return std::ranges::count(*points.names, found.points[row]) > 0;
  };
  const bool is_stranger = points.names && found.points.size() > 1 &&
                           std::ssize(found.labels) != points.count && !is_point(0) &&
                           is_point(1) &&
                           found.points[0].find_first_of(".0123456789") == std::string::npos;
  if ((!is_one_over && !is_stranger) || found.labels[0] != 0 ||
      std::ranges::count(found.labels, 0) > 1 || parse_number(found.names[0])) {
    return;
  }
  found.labels.erase(found.labels.begin());
  found.names.erase(found.names.begin());
  if (!found.points.empty()) found.points.erase(found.points.begin());
  for (int& label : found.labels) label -= label != kRejected;
}

/// The names that --table gives to points without any count from 1.
void place_numbered_points(NamedLabels& found, Index count) {
  Labels placed(count, kRejected);
  for (std::size_t row = 0; row < found.points.size(); ++row) {
    const std::string& name = found.points[row];
    const double number = is_whole_number(name) ? parse_number(name).value_or(0) : 0;
    if (number < 1 || number > double(count)) return;
    placed[static_cast<std::size_t>(number) - 1] = found.labels[row];
  }
  found.labels = std::move(placed);
  found.points.clear();
}

/// Rather than one point's name and its label.
bool is_one_line_of_labels(const Layout& layout, const Table& table, const Labelled& points) {
  if (layout.has_header || table.lines.size() > 1 || layout.columns.size() < 2) return false;
  return layout.columns.size() > 2 || !points.names ||
         std::ranges::count(*points.names, table.words[0][0]) == 0;
}

NamedLabels map_of_table(Layout layout) {
  for (Column& column : layout.columns) column.kind = Column::Kind::numbers;
  Table table = parse_table(layout);
  return labels_of_array(
      {.shape = {table.numbers.rows(), table.numbers.cols()}, .values = std::move(table.numbers)});
}

/// Labels may contain spaces, so spaces divide a line only if the lines all differ.
Layout infer_label_layout(std::string_view content, bool names_a_column) {
  Layout layout = infer_layout(content, {}, {kDelimiters.substr(0, kDelimiters.size() - 1)});
  if (layout.columns.size() > 1 || content.find(' ') == std::string_view::npos) return layout;
  layout.columns[0].kind = Column::Kind::words;
  const bool divide = names_a_column || are_all_distinct(parse_table(layout).words[0]);
  return divide
             ? infer_layout(content, {.header = layout.has_header ? true : std::optional<bool>()})
             : layout;
}

}  // namespace

NamedLabels labels_of_text(std::string_view content, const std::string& name,
                           const Labelled& points) {
  if (points.grid && name.empty() && points.grid->width > 2) {
    Layout grid = infer_layout(content, {.header = false});
    if (std::ssize(grid.columns) == points.grid->width &&
        grid.columns[0].kind == Column::Kind::numbers) {
      return map_of_table(std::move(grid));
    }
  }
  Layout layout = infer_label_layout(content, !name.empty());
  std::optional<std::size_t> chosen =
      name.empty() ? layout.with_role(Role::label) : layout.find(name);
  if (!name.empty() && !chosen && !layout.has_header)
    layout = infer_layout(content, {.header = true});
  if (!name.empty()) chosen = layout.named(name);
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    Column& column = layout.columns[i];
    const bool may_be_names =
        i == 0 || column.role == Role::id || column.kind == Column::Kind::words;
    column.kind =
        !chosen || i == *chosen || may_be_names ? Column::Kind::words : Column::Kind::skipped;
  }
  Table table = parse_table(layout);
  const auto names = choose_name_column(layout, table, points);
  if (!chosen && is_one_line_of_labels(layout, table, points)) {
    std::vector<std::string> row;
    row.reserve(table.words.size());
    for (const auto& cell : table.words) row.push_back(normal_word(cell[0], layout.style));
    if (row.back().empty() && std::ssize(row) != points.count) row.pop_back();
    return labels_of_array(array_of_words(std::move(row)));
  }
  const std::size_t column = chosen ? *chosen : choose_label_column(layout, table, names);
  NamedLabels found = labels_of_column(layout, table, column, Gaps::allowed);
  if (names && names != column) found.points = std::move(table.words[table.slots[*names]]);
  if (layout.columns.size() == 1 && points.count) {
    restore_empty_lines(content, layout, table, *points.count, found);
  }
  if (!layout.has_header) drop_heading(found, points);
  if (!found.points.empty() && points.count && (!points.names || points.names->empty()) &&
      layout.columns[*names].name == "name" && are_all_distinct(found.points)) {
    place_numbered_points(found, *points.count);
  }
  return found;
}

}  // namespace lnrsi::io
