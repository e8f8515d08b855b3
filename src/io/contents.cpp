#include "io/contents.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/labels.hpp"

namespace lnrsi::io {
namespace {

std::vector<std::string> item_for_input(const std::vector<std::string>& list, std::size_t index) {
  return list.size() > 1 ? std::vector{list[index]} : list;
}

bool is_truth_file(const Selection& selection) {
  std::error_code ignored;
  const Path file = label_file(selection.truth);
  return file == "-" || std::filesystem::exists(file, ignored);
}

[[noreturn]] void refuse_truth(const Selection& selection, const std::string& choices) {
  throw InputError(text("--truth ", cited(selection.truth), " is neither a file nor ", choices));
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
  options.variables = item_for_input(options.variables, index);
  options.truth = item_for_input(options.truth, index);
  return options;
}

Selection select_for_input(const ReadOptions& options, std::size_t index, std::size_t count) {
  const ReadOptions own = options_for_input(options, index, count);
  return {own.variables.empty() ? "" : own.variables[0], own.truth.empty() ? "" : own.truth[0],
          own.table};
}

Contents read_variable(Input& input, std::size_t index, const Selection& selection) {
  const TableOptions& table = selection.table;
  if (table.header || table.decimal_mark || !table.columns.empty() || !table.ignore.empty()) {
    throw InputError("--columns, --ignore, --header and --decimal apply to delimited text only");
  }
  Contents contents{.row_names = std::move(input.names), .notes = std::move(input.notes)};
  if (const auto truth = input.arrays->find(selection.truth)) {
    contents.truth = labels_of_array(input.arrays->read(*truth));
  } else if (!selection.truth.empty() && !is_truth_file(selection)) {
    refuse_truth(selection, "a variable here: " + input.arrays->describe());
  }
  contents.array = input.arrays->read(index);
  if (element_count(contents.array.shape) == 0) {
    throw InputError("the array is empty: " + describe_shape(contents.array.shape));
  }
  return contents;
}

std::optional<std::size_t> truth_column(const Layout& layout, const Selection& selection) {
  const auto column = layout.find(selection.truth);
  if (column || selection.truth.empty() || is_truth_file(selection)) return column;
  refuse_truth(selection, "a column here: " + layout.describe_choices());
}

Layout table_layout(const Input& input, const Selection& selection) {
  if (!selection.variable.empty()) {
    throw InputError("--var does not apply to delimited text; choose with --columns");
  }
  return infer_layout(input.table, selection.table);
}

Contents read_matrix(Input& input, const Selection& selection) {
  if (!input.arrays) return read_features(table_layout(input, selection), selection);
  return read_variable(input, input.arrays->choose_matrix(selection.variable), selection);
}

Dataset to_dataset(Contents contents, bool transpose) {
  Array array = to_dense(std::move(contents.array));
  Shape& shape = array.shape;
  if (shape.size() < 2) shape.resize(2, 1);
  if (shape.size() > 2) make_row_major(array);
  const Index n = transpose ? shape.back() : shape.front();
  const Index d = static_cast<Index>(element_count(shape)) / n;
  Dataset dataset{
      .values = std::move(array.values),
      .transposed = array.column_major != transpose,
      .stored_shape = shape,
      .names = std::move(transpose ? contents.column_names : contents.row_names),
      .feature_names = std::move(transpose ? contents.row_names : contents.column_names),
      .truth = std::move(contents.truth),
      .notes = std::move(contents.notes)};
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
