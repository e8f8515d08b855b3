#include <algorithm>
#include <array>
#include <fstream>
#include <span>

#include <matio.h>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/formats.hpp"
#include "io/arrays/mat_check.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::io {
namespace {

/// matio reports some failures only to its log, while it returns half-filled arrays.
thread_local std::array<char, 160> matio_failure = {};

void log_matio(int level, char* message) {
  if (level > (MATIO_LOG_LEVEL_CRITICAL) || matio_failure[0] != '\0') return;
  std::string_view(message).copy(matio_failure.data(), matio_failure.size() - 1);
}

[[noreturn]] void refuse_as_matio() { refuse_mat(matio_failure.data()); }

Shape mat_shape(const matvar_t& variable) {
  return variable.dims ? Shape(variable.dims, variable.dims + variable.rank) : Shape{0};
}

ElementType mat_element(matio_types type) {
  const bool is_signed =
      type == MAT_T_INT8 || type == MAT_T_INT16 || type == MAT_T_INT32 || type == MAT_T_INT64;
  const char kind = type == MAT_T_DOUBLE || type == MAT_T_SINGLE ? 'f' : is_signed ? 'i' : 'u';
  const ElementType element{kind, static_cast<int>(Mat_SizeOf(type))};
  if (!element.is_supported()) refuse_as_matio();
  return element;
}

Array mat_numbers(const void* data, std::size_t bytes, const Shape& shape, matio_types type) {
  Source source = Source::memory({static_cast<const char*>(data), data ? bytes : 0});
  Array array = read_elements(source, shape, mat_element(type));
  array.column_major = true;
  return array;
}

Array mat_sparse(const matvar_t& variable) {
  const Shape shape = mat_shape(variable);
  const auto* const sparse = static_cast<const mat_sparse_t*>(variable.data);
  if (!sparse || shape.size() != 2) refuse_as_matio();
  const Index count = std::min(sparse->ndata, sparse->nir);
  Array matrix = allocate_sparse(shape[0], shape[1], static_cast<double>(count));
  if (count == 0) return matrix;
  if (!sparse->ir || !sparse->jc || sparse->njc != shape[1] + 1) refuse_as_matio();
  const Vector values = to_doubles(mat_numbers(sparse->data, count * Mat_SizeOf(variable.data_type),
                                               {count}, variable.data_type));
  for (Index col = 0; col < shape[1]; ++col) {
    if (sparse->jc[col] > sparse->jc[col + 1] || sparse->jc[col + 1] > count) refuse_as_matio();
    for (Index i = sparse->jc[col]; i < sparse->jc[col + 1]; ++i) {
      add_entry(matrix, sparse->ir[i], static_cast<double>(col), values[i]);
    }
  }
  return matrix;
}

/// Appends each row of a character matrix, without the blanks that pad it.
void append_mat_words(const matvar_t& variable, std::vector<std::string>& words) {
  const std::size_t rows = variable.data && variable.dims ? variable.dims[0] : 0;
  const std::size_t unit = std::max<std::size_t>(Mat_SizeOf(variable.data_type), 1);
  if (rows == 0) words.emplace_back();
  for (std::size_t row = 0; row < std::min(rows, variable.nbytes); ++row) {
    std::string word;
    for (std::size_t at = row * unit; at + unit <= variable.nbytes; at += rows * unit) {
      word.append(static_cast<const char*>(variable.data) + at, unit);
    }
    if (unit == 2) word = to_utf8(word, "UTF-16");
    words.push_back(word.substr(0, word.find_last_not_of(' ') + 1));
  }
}

/// The cells of a cell array, or each element's fields in turn of a struct array.
std::span<matvar_t*> mat_children(const matvar_t& variable) {
  if (!variable.data ||
      (variable.class_type != MAT_C_CELL && variable.class_type != MAT_C_STRUCT)) {
    return {};
  }
  return {static_cast<matvar_t**>(variable.data), variable.nbytes / sizeof(matvar_t*)};
}

bool holds_mat_words(const matvar_t& variable) {
  const auto is_word = [](const matvar_t* cell) { return cell && cell->class_type == MAT_C_CHAR; };
  return is_word(&variable) || (variable.class_type == MAT_C_CELL &&
                                std::ranges::all_of(mat_children(variable), is_word));
}

class MatFile : public Container {
 public:
  /// `places` are those of a v5 file's variables.
  MatFile(const std::filesystem::path& path, std::vector<std::int64_t> places)
      : path_(path),
        places_(std::move(places)),
        file_(Mat_Open(path.c_str(), MAT_ACC_RDONLY), Mat_Close) {
    if (!file_) refuse_as_matio();
    const mat_ft version = Mat_GetVersion(file_.get());
    for (;;) {
      matio_failure = {};  // An object that matio cannot read must not hide the arrays beside it.
      matvar_t* const variable = Mat_VarReadNextInfo(file_.get());
      if (!variable) break;
      tops_.push_back({{variable, Mat_VarFree}});
      if (variable->name && *variable->name) list(*variable, variable->name, 0);
    }
    if (matio_failure[0] != '\0') refuse_as_matio();
    if (version == MAT_FT_MAT4 && !tops_.empty()) load(tops_.back());  // Finds a cut.
  }

  ~MatFile() override {
    const auto lock = lock_hdf5();
    tops_.clear();
    file_.reset();
  }

  Array read(std::size_t index) override {
    if (const std::size_t top = leaves_[index].top; top < places_.size()) {
      std::ifstream bytes(path_, std::ios::binary);
      check_mat5_array(bytes, places_[top]);
    }
    const auto lock = lock_hdf5();
    const matvar_t& variable = *leaves_[index].variable;
    if (variable.isComplex) {
      throw InputError(cited(variables()[index].name) + " holds complex numbers; save real ones");
    }
    load(tops_[leaves_[index].top]);
    if (variable.class_type == MAT_C_SPARSE) return mat_sparse(variable);
    if (!variables()[index].is_text) {
      const Shape shape = mat_shape(variable);
      if (element_count(shape) == 0) return allocate_array(shape, false);
      return mat_numbers(variable.data, variable.nbytes, shape, variable.data_type);
    }
    Array array{.kind = Array::Kind::words};
    if (variable.class_type == MAT_C_CHAR) append_mat_words(variable, array.words);
    for (const matvar_t* cell : mat_children(variable)) append_mat_words(*cell, array.words);
    array.shape = {std::ssize(array.words)};
    return array;
  }

 private:
  struct Top {
    std::unique_ptr<matvar_t, decltype(&Mat_VarFree)> variable;
    double elements = 0;  ///< In all the dense arrays within it.
    double bytes = 0;
    bool loaded = false;
  };
  struct Leaf {
    const matvar_t* variable;
    std::size_t top;
  };

  void list(const matvar_t& variable, const std::string& name, int depth) {
    check_nesting(depth);
    const bool is_dense =
        variable.class_type >= MAT_C_DOUBLE && variable.class_type <= MAT_C_UINT64;
    const Shape shape = mat_shape(variable);
    if (is_dense) {
      tops_.back().elements += element_count(shape);
      tops_.back().bytes += element_count(shape) * double(Mat_SizeOfClass(variable.class_type));
    }
    if (is_dense || variable.class_type == MAT_C_SPARSE || holds_mat_words(variable)) {
      add({name, shape, holds_mat_words(variable)});
      leaves_.push_back({&variable, tops_.size() - 1});
      return;
    }
    const std::span<matvar_t*> children = mat_children(variable);
    const std::size_t fields = Mat_VarGetNumberOfFields(const_cast<matvar_t*>(&variable));
    char* const* const field_names = Mat_VarGetStructFieldnames(&variable);
    for (std::size_t i = 0; i < children.size(); ++i) {
      if (!children[i]) continue;
      if (fields == 0 || !field_names) {
        list(*children[i], text(name, "{", i + 1, "}"), depth + 1);
      } else if (const char* const field = field_names[i % fields]) {
        const std::string element = children.size() > fields ? text("(", i / fields + 1, ")") : "";
        list(*children[i], text(name, element, ".", field), depth + 1);
      }
    }
  }

  /// matio reads a struct or a cell array as a whole.
  void load(Top& top) {
    if (top.loaded) return;
    matio_failure = {};
    if (Mat_GetVersion(file_.get()) == MAT_FT_MAT4 &&
        top.elements > double(std::filesystem::file_size(path_))) {
      refuse_mat("an array is larger than the file");
    }
    require_memory(2 * top.bytes, "reading the variable");
    if (Mat_VarReadDataAll(file_.get(), top.variable.get()) != 0 || matio_failure[0] != '\0') {
      refuse_as_matio();
    }
    top.loaded = true;
  }

  std::filesystem::path path_;
  std::vector<std::int64_t> places_;
  std::unique_ptr<mat_t, decltype(&Mat_Close)> file_;
  std::vector<Top> tops_;
  std::vector<Leaf> leaves_;
};

}  // namespace

std::unique_ptr<Container> open_mat(const std::filesystem::path& path) {
  using namespace std::string_view_literals;
  constexpr int kVersionPlace = 124;
  std::ifstream bytes(path, std::ios::binary);
  std::string version(4, '\0');
  bytes.seekg(kVersionPlace).read(version.data(), std::ssize(version));
  const bool is_v5 = version == "\0\1IM"sv || version == "\1\0MI"sv;
  const bool is_v73 = version == "\0\2IM"sv || version == "\2\0MI"sv;
  std::vector<std::int64_t> places;
  if (is_v5) places = check_mat5_outline(bytes);

  const auto lock = lock_hdf5();
  Mat_LogInitFunc("lnrsi", log_matio);
  matio_failure = {};
  auto file = std::make_unique<MatFile>(path, std::move(places));
  // matio does not recognise the class names in v7.3 files that were written through h5py.
  if (is_v73 && file->variables().empty()) return open_mat_as_hdf5(path);
  return file;
}

}  // namespace lnrsi::io
