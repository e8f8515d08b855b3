#include <algorithm>
#include <array>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/hdf5_object.hpp"
#include "io/arrays/mat.hpp"
#include "io/arrays/sparse.hpp"

namespace lnrsi::io {
namespace {

/// The data set of an empty array holds its sizes.
bool is_mat_empty(const Hdf5Object& object) { return object.numbers("MATLAB_empty").any(); }

bool is_mat_text(const Hdf5Object& object) { return object.word("MATLAB_class") == "char"; }

void append_mat73_words(const Hdf5Object& object, std::vector<std::string>& words) {
  const Shape shape = object.shape();
  if (is_mat_empty(object) || shape.empty()) return (void)words.emplace_back();
  const Indices codes = to_indices(object.read());
  const auto append = [&](const auto& units) {
    const int unit = sizeof(units[0]);
    append_mat_rows({reinterpret_cast<const char*>(units.data()), units.size() * unit},
                    shape.back(), unit, false, words);
  };
  // hdf5storage keeps characters of 32 bits as they are.
  const bool is_wide =
      codes.size() > 0 && codes.maxCoeff() > std::numeric_limits<std::uint16_t>::max();
  is_wide ? append(std::vector<int>(codes.begin(), codes.end()))
          : append(std::vector<std::uint16_t>(codes.begin(), codes.end()));
}

Array read_mat73_words(const Hdf5Object& object) {
  std::vector<std::string> words;
  if (!object.holds_addresses()) {
    append_mat73_words(object, words);
    return array_of_words(std::move(words));
  }
  for (const auto cell : object.read_addresses()) {
    check_interrupt();
    append_mat73_words(object.at(cell), words);
  }
  return array_of_words(std::move(words));
}

Array read_mat73_array(const Hdf5Object& object) {
  if (is_mat_empty(object)) return allocate_array({0, 0}, false);
  Array array = object.read();
  std::ranges::reverse(array.shape);
  array.column_major = true;
  return array;
}

Shape mat73_sparse_shape(const Hdf5Object& group) {
  const double starts = element_count(group["jc"].shape());
  return sparse_shape(Eigen::Vector2d(group.numbers("MATLAB_sparse")[0], starts - 1));
}

/// A matrix of zeros has only the starts of its columns.
Array read_mat73_sparse(const Hdf5Object& group) {
  const auto part = [&](const char* name) {
    return group.has(name) ? group[name].read() : allocate_array({0}, false);
  };
  Indices rows = to_indices(part("ir"));
  return compressed_array(mat73_sparse_shape(group), true, to_indices(part("jc")), std::move(rows),
                          part("data"));
}

class Mat73Listing {
 public:
  explicit Mat73Listing(const std::filesystem::path& path) : root_(path) {
    for (const auto& link : root_.links()) {
      // Those with # hold the insides of cell arrays and objects.
      if (!link.name.starts_with('#')) list(root_[link.name], link.name, 0);
    }
  }

  std::unique_ptr<Container> file = std::make_unique<Container>();

 private:
  void add(Variable variable, const Hdf5Object& object, Array (*load)(const Hdf5Object&)) {
    if (object.word("MATLAB_class") == "logical") variable.standing = Variable::Standing::logical;
    file->add(std::move(variable),
              [root = root_, address = object.address(), load] { return load(root.at(address)); });
  }

  void list(const Hdf5Object& object, const std::string& name, int depth) {
    check_nesting(depth);
    check_variable_count(++visits_ / 2);  // Links may form loops that hold no array.
    const std::string sort = object.word("MATLAB_class");
    if (object.numbers("MATLAB_object_decode").size() > 0 || !is_plain_class(sort)) {
      return file->add(mat_object(name, sort));
    }
    if (object.is_group() && object.numbers("MATLAB_sparse").size() == 1) {
      const std::string obstacle = object.has("data") ? object["data"].describe("").obstacle : "";
      return add({.name = name, .shape = mat73_sparse_shape(object), .obstacle = obstacle}, object,
                 read_mat73_sparse);
    }
    if (object.is_group()) return list_fields(object, name, depth);
    if (!object.is_dataset()) return;
    if (object.holds_addresses()) return list_cells(object, name, depth);
    Variable variable = object.describe(name);
    if (is_mat_empty(object)) variable.shape = {0, 0};
    std::ranges::reverse(variable.shape);
    variable.is_text |= sort == "char";
    add(std::move(variable), object, sort == "char" ? read_mat73_words : read_mat73_array);
  }

  static bool is_plain_class(std::string_view sort) {
    constexpr std::array<std::string_view, 8> kPlain{"",     "double", "single", "logical",
                                                     "char", "cell",   "struct", "canonical empty"};
    return std::ranges::count(kPlain, sort) > 0 || sort.starts_with("int") ||
           sort.starts_with("uint");
  }

  /// A cell array that holds only text is one list of words.
  void list_cells(const Hdf5Object& object, const std::string& name, int depth) {
    const std::vector<Hdf5Object::Address> cells = object.read_addresses();
    if (std::ranges::all_of(cells, [&](auto cell) { return is_mat_text(object.at(cell)); })) {
      return add({name, {std::ssize(cells)}, true}, object, read_mat73_words);
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      list(object.at(cells[i]), text(name, "{", i + 1, "}"), depth + 1);
    }
  }

  /// In an array of structs, a field has no class, and holds the address of each element's value.
  void list_fields(const Hdf5Object& group, const std::string& name, int depth) {
    for (const auto& link : group.links()) {
      const Hdf5Object field = group[link.name];
      const bool is_spread = field.holds_addresses() && field.word("MATLAB_class").empty();
      const auto values = is_spread ? field.read_addresses() : std::vector{field.address()};
      for (Index i = 0; i < std::ssize(values); ++i) {
        list(group.at(values[i]), mat_field_name(name, i, double(values.size()), link.name),
             depth + 1);
      }
    }
  }

  Hdf5Object root_;
  std::size_t visits_ = 0;
};

}  // namespace

std::unique_ptr<Container> open_mat73(const std::filesystem::path& path) {
  return Mat73Listing(path).file;
}

}  // namespace lnrsi::io
