#include "io/labels.hpp"

#include <algorithm>
#include <unordered_map>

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
    const bool is_opacity = channels % 2 == 0 && i % channels == channels - 1;
    if (!is_opacity) colours(i / channels) = 256 * colours(i / channels) + values[i];
  }
  return map;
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
