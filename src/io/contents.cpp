#include "io/contents.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/arrays/sparse.hpp"
#include "io/labels.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi::io {
namespace {

std::vector<std::string> item_for_input(const std::vector<std::string>& list, std::size_t index) {
  return list.size() > 1 ? std::vector{list[index]} : list;
}

/// A source of labels that is not within the input must be a file.
void require_label_file(const std::string& source, std::string_view option,
                        const std::function<std::string()>& choices) {
  std::error_code ignored;
  const Path file = label_file(source);
  if (source.empty() || file == "-" || std::filesystem::exists(file, ignored)) return;
  throw InputError(text(option, " ", cited(source), " is neither a file nor ", choices()));
}

std::optional<NamedLabels> label_variable(Container& file, const std::string& source,
                                          std::string_view option) {
  if (const auto index = file.find_labels(source)) return labels_of_array(file.read(*index));
  require_label_file(source, option,
                     [&] { return "a variable here: " + file.describe(file.label_folder); });
  return {};
}

std::optional<std::size_t> label_column(const Layout& layout, const std::string& source,
                                        std::string_view option) {
  if (const auto column = layout.find(source)) return column;
  require_label_file(source, option, [&] { return "a column here: " + layout.describe_choices(); });
  return {};
}

void mark_missing_values(Array& array, const std::vector<std::string>& missing) {
  for (const std::string& word : missing) {
    if (parse_number(word) || is_missing(word)) continue;
    throw InputError(
        text("--missing ", cited(word), " is a word, but the input holds only numbers"));
  }
  const std::vector<double> numbers = missing_numbers(missing);
  if (std::ranges::count(numbers, 0) > 0) array = to_dense(std::move(array));
  mark_missing(array.values, numbers);
}

}  // namespace

void check_list_length(std::size_t length, std::size_t inputs, std::string_view option) {
  if (length <= 1 || length == inputs) return;
  throw InputError(text(option, " is given ", length, " times for ", inputs,
                        inputs == 1 ? " input" : " inputs", "; give it once, or once for each"));
}

ReadOptions options_for_input(ReadOptions options, std::size_t index, std::size_t count) {
  check_list_length(options.variables.size(), count, "--var");
  check_list_length(options.truth.size(), count, "--truth");
  check_list_length(options.known.size(), count, "--known");
  options.known = item_for_input(options.known, index);
  options.variables = item_for_input(options.variables, index);
  options.truth = item_for_input(options.truth, index);
  return options;
}

Selection select_for_input(const ReadOptions& options, std::size_t index, std::size_t count) {
  const ReadOptions own = options_for_input(options, index, count);
  const auto first = [](const auto& list) { return list.empty() ? "" : list[0]; };
  return {first(own.variables), first(own.truth), own.table, first(own.known), own.missing};
}

Contents read_variable(Input& input, std::size_t index, const Selection& selection) {
  const TableOptions& table = selection.table;
  if (table.header || table.decimal_mark || !table.columns.empty() || !table.ignore.empty()) {
    throw InputError("--columns, --ignore, --header and --decimal apply to delimited text only");
  }
  Container& file = *input.arrays;
  const Variable& variable = file.variables()[index];
  Contents contents{.row_names = std::move(input.names),
                    .truth = label_variable(file, selection.truth, "--truth"),
                    .notes = std::move(input.notes),
                    .known = label_variable(file, selection.known, "--known")};
  Array& array = contents.array = file.read(index);
  if (element_count(array.shape) == 0) {
    throw InputError("the array is empty: " + describe_shape(array.shape));
  }
  if (selection.variable.empty() && !variable.name.empty()) {
    contents.notes.push_back(text("read the array ", cited(variable.name)));
  }
  append(contents.notes, array.notes);
  mark_missing_values(array, selection.missing);
  if (array.shape.empty()) return contents;
  if (!variable.row_names.empty())
    contents.row_names = file.read_names(variable.row_names, array.shape[0]);
  contents.column_names = file.read_names(variable.column_names, array.shape.back());
  return contents;
}

std::optional<std::size_t> truth_column(const Layout& layout, const Selection& selection) {
  return label_column(layout, selection.truth, "--truth");
}

std::optional<std::size_t> known_column(const Layout& layout, const Selection& selection) {
  return label_column(layout, selection.known, "--known");
}

Layout table_layout(const Input& input, const Selection& selection) {
  if (!selection.variable.empty()) {
    throw InputError("--var does not apply to delimited text; choose with --columns");
  }
  return infer_layout(input.table, selection.table,
                      {.missing = selection.missing, .expected = &selection.expected});
}

Contents read_matrix(Input& input, const Selection& selection) {
  if (!input.arrays) return read_features(table_layout(input, selection), selection);
  return read_variable(input, input.arrays->choose_matrix(selection.variable), selection);
}

Dataset to_dataset(Contents contents, bool transpose, bool keep_sparse) {
  Dataset dataset{
      .names = std::move(transpose ? contents.column_names : contents.row_names),
      .feature_names = std::move(transpose ? contents.row_names : contents.column_names),
      .truth = std::move(contents.truth),
      .notes = std::move(contents.notes),
      .categories = std::move(contents.categories)};
  if (keep_sparse && contents.array.kind == Array::Kind::sparse) {
    dataset.stored_shape = contents.array.shape;
    if (transpose) io::transpose(contents.array);
    dataset.sparse = std::make_shared<SparseRows>();
    take_over(*dataset.sparse, to_sparse_rows(std::move(contents.array)));
    return dataset;
  }
  Array array = to_dense(std::move(contents.array));
  Shape& shape = array.shape;
  if (shape.size() < 2) shape.resize(2, 1);
  if (shape.size() > 2) make_row_major(array);
  const Index n = transpose ? shape.back() : shape.front();
  const Index d = static_cast<Index>(element_count(shape)) / n;
  dataset.values = std::move(array.values);
  dataset.transposed = array.column_major != transpose;
  dataset.stored_shape = shape;
  // Eigen keeps the values when their number stays the same.
  std::visit([&](auto& values) { dataset.transposed ? values.resize(d, n) : values.resize(n, d); },
             dataset.values);
  if (std::ssize(dataset.feature_names) != d) dataset.feature_names.clear();
  shape.erase(transpose ? shape.end() - 1 : shape.begin());
  std::erase(shape, 1);
  if (shape.size() == 2 || (shape.size() == 3 && shape[2] == 3))
    dataset.image_shape = ImageShape{shape[0], shape[1]};
  return dataset;
}

}  // namespace lnrsi::io
