#include "io/labels.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/input.hpp"

namespace lnrsi::io {
namespace {

/// Numbers labels by first appearance.
class LabelCoder {
 public:
  int code(const std::string& name) {
    if (name.empty()) return kRejected;
    const auto [place, is_new] = codes_.try_emplace(name, static_cast<int>(codes_.size()));
    if (is_new) result.names.push_back(name);
    return place->second;
  }

  NamedLabels result;

 private:
  std::unordered_map<std::string, int> codes_;
};

bool are_all_distinct(const std::vector<std::string>& words) {
  std::unordered_set<std::string_view> seen;
  return std::ranges::all_of(words, [&](const auto& word) { return seen.insert(word).second; });
}

std::size_t choose_label_variable(const Container& file, const std::string& name,
                                  const Labelled& points) {
  if (!name.empty()) return file.find_labels(name) ? *file.find_labels(name) : file.named(name);
  if (file.variables().size() == 1) return 0;
  std::vector<std::size_t> vectors = file.with_axes(1, 1);
  for (const std::size_t index : file.with_axes(2, 2)) {
    const bool is_map =
        points.count && element_count(file.variables()[index].shape) == double(*points.count);
    if (is_map) vectors.push_back(index);
  }
  if (vectors.size() == 1 && file.label_folder.empty()) return vectors[0];
  std::erase_if(vectors, [&](std::size_t index) {
    const std::string& full = file.variables()[index].name;
    const std::string last = full.substr(full.find_last_of("./") + 1);
    return role_of(last) != Role::label && last != "gnd" && last != "GtLabel";
  });
  if (vectors.size() == 1) return vectors[0];
  throw InputError("name the variable that holds the labels, as FILE:NAME: " +
                   file.describe(file.label_folder));
}

/// Each colour of a picture is a label, and black is none.
Array map_of_picture(Array picture) {
  Shape& shape = picture.shape;
  if (shape[0] > 1) return picture;
  shape.erase(shape.begin());
  if (shape.size() == 2) return picture;
  const Index channels = shape[2];
  Array map = allocate_array({shape[0], shape[1]}, false);
  const Vector values = to_doubles(std::move(picture));
  auto& colours = std::get<Matrix>(map.values).setZero();
  for (Index i = 0; i < values.size(); ++i) {
    if (i % channels < (channels < 3 ? 1 : 3))
      colours(i / channels) = 256 * colours(i / channels) + values[i];
  }
  return map;
}

/// The column that names the points: one that holds the first of their names, or is headed so.
std::optional<std::size_t> choose_name_column(const Layout& layout, const Table& table,
                                              const Labelled& points) {
  const auto id = layout.with_role(Role::id);
  if (layout.columns.size() < 2) return {};
  if (points.names && !points.names->empty()) {
    const std::unordered_set<std::string_view> known(points.names->begin(), points.names->end());
    for (std::size_t column = 0; column < layout.columns.size(); ++column) {
      if (table.slots[column] < 0) continue;
      const std::vector<std::string>& words = table.words[table.slots[column]];
      const auto is_name = [&](auto& word) { return known.contains(word) && !parse_number(word); };
      if (2 * std::ranges::count_if(words, is_name) >= std::ssize(words)) return column;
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
                           std::ssize(found.labels) != points.count && !is_point(0) && is_point(1);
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

/// Splits FILE:NAME, unless a file has that whole name.
std::pair<Path, std::string> split_label_source(const std::string& source) {
  std::error_code ignored;
  const std::size_t colon = source.rfind(':');
  if (colon == std::string::npos || std::filesystem::exists(source, ignored)) return {source, ""};
  return {source.substr(0, colon), source.substr(colon + 1)};
}

}  // namespace

NamedLabels labels_of_array(Array array) {
  Shape sides = array.shape;
  std::erase_if(sides, [](Index size) { return size <= 1; });
  if (sides.size() > 2 || (sides.size() == 2 && array.kind == Array::Kind::words)) {
    throw InputError(
        text("the labels are ", describe_shape(array.shape), ", but must be a vector"));
  }
  LabelCoder coder;
  if (sides.size() == 2) coder.result.grid = ImageShape{sides[0], sides[1]};
  for (const std::string& word : to_words(std::move(array))) {
    const bool is_unlabelled = coder.result.grid && (word == "0" || word.starts_with('-'));
    coder.result.labels.push_back(is_unlabelled ? kRejected : coder.code(word));
  }
  return std::move(coder.result);
}

NamedLabels labels_of_column(const Layout& layout, const Table& table, std::size_t column,
                             Gaps gaps) {
  LabelCoder coder;
  for (const std::string& word : table.words[table.slots[column]]) {
    if (word.empty() && gaps == Gaps::refused) {
      throw InputError(text("line ", table.lines[coder.result.labels.size()], ", ",
                            layout.describe(column), ": the label is missing"));
    }
    coder.result.labels.push_back(coder.code(normal_word(word, layout.style)));
  }
  return std::move(coder.result);
}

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
  const bool is_named_row =
      points.names && names &&
      std::ranges::count(*points.names, table.words[table.slots[*names]][0]) > 0 &&
      layout.columns.size() == 2;
  if (!chosen && !layout.has_header && table.lines.size() == 1 && layout.columns.size() > 1 &&
      !is_named_row) {
    std::vector<std::string> row;  // All the labels are on one line.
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
      layout.columns[*names].name == "name") {
    place_numbered_points(found, *points.count);
  }
  return found;
}

NamedLabels labels_of_file(const std::string& source, const Labelled& points) {
  const auto where = split_label_source(source);
  return naming_file(where.first, [&] {
    const Input input = open_input(where.first, {media::PictureForm::numbers});
    if (!input.arrays) return labels_of_text(input.table, where.second, points);
    Container& file = *input.arrays;
    const std::size_t index = choose_label_variable(file, where.second, points);
    Array array = file.read(index);
    if (input.format == Input::Format::images) array = map_of_picture(std::move(array));
    NamedLabels found = labels_of_array(std::move(array));
    found.points = file.read_names(file.variables()[index].row_names, std::ssize(found.labels));
    return found;
  });
}

NamedLabels join_labels(const std::vector<NamedLabels>& lists) {
  LabelCoder coder;
  for (const NamedLabels& list : lists) {
    Labels codes;
    for (const std::string& name : list.names) codes.push_back(coder.code(name));
    for (const int label : list.labels) {
      coder.result.labels.push_back(label == kRejected ? kRejected : codes[label]);
    }
  }
  if (lists.size() == 1) coder.result.grid = lists[0].grid;
  return std::move(coder.result);
}

Path label_file(const std::string& source) { return split_label_source(source).first; }

}  // namespace lnrsi::io

namespace lnrsi {

NamedLabels read_labels(const std::string& source, std::optional<Index> expected,
                        const Execution& execution) {
  const Job job(execution);
  NamedLabels found = io::labels_of_file(source, {expected});
  if (!found.grid || std::ssize(found.labels) == expected) return found;
  throw InputError(text(io::describe_path(io::label_file(source)), ": the labels are ",
                        found.grid->height, " x ", found.grid->width, ", but must be a vector"));
}

}  // namespace lnrsi
