#include "io/labels.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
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
    const auto [place, is_new] = codes_.try_emplace(name, static_cast<int>(codes_.size()));
    if (is_new) result.names.push_back(name);
    return place->second;
  }

  NamedLabels result;

 private:
  std::unordered_map<std::string, int> codes_;
};

std::string spell_label(double value) {
  constexpr double kExactIntegers = 1e15;
  if (value == std::floor(value) && std::abs(value) < kExactIntegers) {
    return std::to_string(static_cast<long long>(value));
  }
  std::array<char, 32> digits = {};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

/// 1, 1.0 and 1e0 are one label. Long integers keep their digits.
std::string normal_label(const std::string& word, NumberStyle style) {
  const auto value = is_whole_number(word) ? std::nullopt : parse_number(word, style);
  return value ? spell_label(*value) : word;
}

bool are_all_distinct(const std::vector<std::string>& words) {
  std::unordered_set<std::string_view> seen;
  return std::ranges::all_of(words, [&](const auto& word) { return seen.insert(word).second; });
}

std::size_t choose_label_variable(const Container& file, const std::string& name) {
  if (!name.empty()) return file.named(name);
  if (file.variables().size() == 1) return 0;
  std::vector<std::size_t> vectors = file.with_axes(1, 1);
  if (vectors.size() == 1) return vectors[0];
  std::erase_if(vectors, [&](std::size_t index) {
    const std::string& full = file.variables()[index].name;
    const std::string last = full.substr(full.find_last_of("./") + 1);
    return role_of(last) != Role::label && last != "gnd" && last != "GtLabel";
  });
  if (vectors.size() == 1) return vectors[0];
  throw InputError("name the variable that holds the labels, as FILE:NAME: " + file.describe());
}

/// Beside names, which all differ, and beside empty columns, a lone column holds the labels.
std::size_t choose_label_column(const Layout& layout, const Table& table) {
  std::vector<std::size_t> filled;
  for (std::size_t column = 0; column < layout.columns.size(); ++column) {
    if (table.slots[column] >= 0) filled.push_back(column);
  }
  if (filled.size() > 1) {
    std::erase_if(filled, [&](auto c) { return are_all_distinct(table.words[table.slots[c]]); });
  }
  if (filled.size() == 1) return filled[0];
  throw InputError(text("the table has ", layout.columns.size(),
                        " columns; name or number the one that holds the labels, as FILE:COLUMN"));
}

/// Labels may contain spaces, so spaces divide a line only if the lines all differ.
Layout infer_label_layout(std::string_view content, bool names_a_column) {
  Layout layout = infer_layout(content, {}, kDelimiters.substr(0, kDelimiters.size() - 1));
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
  if (long_axes(array.shape) > 1) {
    throw InputError(
        text("the labels are ", describe_shape(array.shape), ", but must be a vector"));
  }
  LabelCoder coder;
  if (array.kind == Array::Kind::words) {
    for (const std::string& word : array.words) coder.result.labels.push_back(coder.code(word));
    return std::move(coder.result);
  }
  for (const double value : to_doubles(std::move(array))) {
    if (!std::isfinite(value)) {
      throw InputError(text("label ", coder.result.labels.size() + 1, " is ", value));
    }
    coder.result.labels.push_back(coder.code(spell_label(value)));
  }
  return std::move(coder.result);
}

NamedLabels labels_of_column(const Layout& layout, const Table& table, std::size_t column) {
  LabelCoder coder;
  for (const std::string& word : table.words[table.slots[column]]) {
    if (word.empty()) {
      throw InputError(text("line ", table.lines[coder.result.labels.size()], ", ",
                            layout.describe(column), ": the label is missing"));
    }
    coder.result.labels.push_back(coder.code(normal_label(word, layout.style)));
  }
  return std::move(coder.result);
}

NamedLabels labels_of_text(std::string_view content, const std::string& name,
                           std::optional<Index> expected) {
  Layout layout = infer_label_layout(content, !name.empty());
  std::optional<std::size_t> chosen =
      name.empty() ? layout.with_role(Role::label) : layout.find(name);
  if (!name.empty() && !chosen && !layout.has_header)
    layout = infer_layout(content, {.header = true});
  if (!name.empty()) chosen = layout.named(name);
  const std::size_t names = layout.with_role(Role::id).value_or(0);
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    Column& column = layout.columns[i];
    const bool wanted = chosen ? i == *chosen || i == names : column.kind != Column::Kind::unknown;
    column.kind = wanted ? Column::Kind::words : Column::Kind::skipped;
  }
  Table table = parse_table(layout);
  if (!chosen && !layout.has_header && table.lines.size() == 1) {  // All on one line.
    Array row{.kind = Array::Kind::words};
    for (const auto& cell : table.words) row.words.push_back(normal_label(cell[0], layout.style));
    return labels_of_array(std::move(row));
  }
  const std::size_t column = chosen ? *chosen : choose_label_column(layout, table);
  NamedLabels found = labels_of_column(layout, table, column);
  if (names != column && table.slots[names] >= 0)
    found.points = std::move(table.words[table.slots[names]]);
  if (!layout.has_header && expected && std::ssize(found.labels) == *expected + 1 &&
      std::ranges::count(found.labels, 0) == 1 && !parse_number(found.names[0])) {
    found.labels.erase(found.labels.begin());
    found.names.erase(found.names.begin());
    if (!found.points.empty()) found.points.erase(found.points.begin());
    for (int& label : found.labels) --label;
  }
  return found;
}

void match_by_name(NamedLabels& truth, const std::vector<std::string>& points) {
  if (truth.points.size() != points.size() || truth.points == points) return;
  std::unordered_map<std::string_view, int> unmatched;
  for (std::size_t i = 0; i < points.size(); ++i) unmatched[truth.points[i]] = truth.labels[i];
  Labels ordered;
  for (const std::string& point : points) {
    const auto entry = unmatched.extract(point);
    if (!entry) return;
    ordered.push_back(entry.mapped());
  }
  truth.labels = std::move(ordered);
  truth.points = points;
}

NamedLabels join_labels(const std::vector<NamedLabels>& lists) {
  LabelCoder coder;
  for (const NamedLabels& list : lists) {
    Labels codes;
    for (const std::string& name : list.names) codes.push_back(coder.code(name));
    for (const int label : list.labels) coder.result.labels.push_back(codes[label]);
  }
  return std::move(coder.result);
}

Path label_file(const std::string& source) { return split_label_source(source).first; }

NamedLabels complete_truth(std::optional<NamedLabels> found, const std::string& source, Index n,
                           Index d, const std::vector<std::string>& points) {
  NamedLabels truth = found ? std::move(*found) : read_labels(source, n);
  const Index count = std::ssize(truth.labels);
  match_by_name(truth, points);
  if (count == n) return truth;
  throw InputError(text("the data is ", n, " points x ", d, " features, but ", cited(source),
                        " has ", count, " labels",
                        count == d ? "; if the points are columns, add --transpose" : ""));
}

}  // namespace lnrsi::io

namespace lnrsi {

NamedLabels read_labels(const std::string& source, std::optional<Index> expected,
                        const Execution& execution) {
  const Job job(execution);
  const auto where = io::split_label_source(source);
  return io::naming_file(where.first, [&] {
    const io::Input input = io::open_input(where.first);
    if (!input.arrays) return io::labels_of_text(input.table, where.second, expected);
    return io::labels_of_array(
        input.arrays->read(io::choose_label_variable(*input.arrays, where.second)));
  });
}

}  // namespace lnrsi
