#include <algorithm>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/mat.hpp"
#include "io/arrays/mat5_stream.hpp"
#include "io/arrays/sparse.hpp"

namespace lnrsi::io {
namespace {

enum MatClass {
  kMatCell = 1,
  kMatStruct,
  kMatObject,
  kMatChar,
  kMatSparse,
  kMatDouble,
  kMatSingle,
  kMatUint16 = 11,
  kMatUint64 = 15,
  kMatFunction,
  kMatOpaque,
};

/// What precedes the contents of an array, a cell array or a struct.
struct MatHeader {
  std::int64_t start = 0;
  std::int64_t end = 0;
  int sort = kMatDouble;
  bool is_complex = false;
  bool is_logical = false;
  Shape shape = {0, 0};
  std::string name;
};

MatHeader read_mat_header(MatStream& stream) {
  constexpr unsigned kLogicalFlag = 0x200;
  constexpr unsigned kComplexFlag = 0x800;
  MatHeader header{stream.position()};
  const MatStream::Tag whole = stream.tag();
  if (whole.type != MatStream::kMatrix) refuse_mat("a variable is not an array");
  header.end = whole.end;
  if (whole.bytes == 0) return header;
  const Indices flags = to_indices(stream.numbers(stream.tag(), false));
  if (flags.size() == 0 || flags[0] < 0) refuse_mat("an array has no class");
  header.sort = flags[0] % 256;
  header.is_complex = (unsigned(flags[0]) & kComplexFlag) != 0;
  header.is_logical = (unsigned(flags[0]) & kLogicalFlag) != 0;
  if (header.sort != kMatOpaque) {
    const Indices sizes = to_indices(stream.numbers(stream.tag(), false));
    if (sizes.size() == 0 || sizes.size() > Index{kMostAxes} || sizes.minCoeff() < 0) {
      refuse_mat("an array has no size");
    }
    header.shape.assign(sizes.begin(), sizes.end());
  }
  header.name = stream.bytes(stream.tag());
  return header;
}

Array read_mat_sparse(MatStream& stream, const MatHeader& header) {
  constexpr int kUint8 = 2;
  if (header.shape.size() != 2) refuse_mat("a sparse array is not a matrix");
  Indices rows = to_indices(stream.numbers(stream.tag(), false));
  Indices starts = to_indices(stream.numbers(stream.tag(), false));
  MatStream::Tag values = stream.tag();
  // MATLAB declares doubles for a logical matrix, but stores bytes.
  if (header.is_logical && starts.size() > 0 && values.bytes == starts[starts.size() - 1]) {
    values.type = kUint8;
  }
  return compressed_array(header.shape, true, std::move(starts), std::move(rows),
                          stream.numbers(values, true));
}

void append_mat_words(MatStream& stream, const MatHeader& header, std::vector<std::string>& words) {
  if (stream.position() >= header.end) return (void)words.emplace_back();
  const MatStream::Tag characters = stream.tag();
  const int unit = stream.element_type(characters).bytes;
  append_mat_rows(stream.bytes(characters), header.shape[0], unit, stream.swapped(), words);
  stream.skip_to(header.end);
}

Array read_mat_array(MatStream& stream) {
  const MatHeader header = read_mat_header(stream);
  if (header.sort == kMatSparse) return read_mat_sparse(stream, header);
  if (header.sort == kMatChar || header.sort == kMatCell) {
    std::vector<std::string> words;
    if (header.sort == kMatChar) append_mat_words(stream, header, words);
    for (Index i = 0; header.sort == kMatCell && double(i) < element_count(header.shape); ++i) {
      append_mat_words(stream, read_mat_header(stream), words);
    }
    return array_of_words(std::move(words));
  }
  if (element_count(header.shape) == 0) return allocate_array(header.shape, false);
  const MatStream::Tag values = stream.tag();
  if (element_count(header.shape) * stream.element_type(values).bytes != double(values.bytes)) {
    refuse_mat("an array's size does not match its values");
  }
  // MATLAB stores doubles in a smaller type where it can, so the class tells the precision.
  Array array = stream.numbers(values, header.sort >= kMatSingle && header.sort <= kMatUint16);
  array.shape = header.shape;
  array.column_major = true;
  return array;
}

/// Lists the arrays within one variable.
class Mat5Variable {
 public:
  Mat5Variable(const std::filesystem::path& path, bool swapped, std::int64_t place, Container& file)
      : stream(path, swapped, place), path_(path), place_(place), file_(file) {}

  void list(const MatHeader& header, const std::string& name, int depth) {
    check_nesting(depth);
    if (header.sort == kMatCell) return list_cells(header, name, depth);
    if (header.sort == kMatStruct) return list_fields(header, name, depth);
    if (header.sort >= kMatChar && header.sort <= kMatUint64) {
      return add({name, header.shape, header.sort == kMatChar,
                  header.is_logical ? Variable::Standing::logical : Variable::Standing::plain,
                  header.is_complex ? kComplexObstacle : ""},
                 header.start);
    }
    if (header.sort == kMatOpaque) stream.skip_to(stream.tag().end);  // Its kind of object system.
    const bool names_class = header.sort == kMatOpaque || header.sort == kMatObject;
    file_.add(mat_object(name, names_class ? stream.bytes(stream.tag()) : "function_handle"));
  }

  MatStream stream;

 private:
  void add(Variable variable, std::int64_t start) {
    file_.add(std::move(variable),
              [path = path_, swapped = stream.swapped(), place = place_, start] {
                MatStream own(path, swapped, place);
                own.skip_to(start);
                Array array = read_mat_array(own);
                own.verify();
                return array;
              });
  }

  /// A cell array that holds only text is one list of words.
  void list_cells(const MatHeader& header, const std::string& name, int depth) {
    std::vector<std::int64_t> leading_words;
    bool is_text = true;
    for (Index i = 0; double(i) < element_count(header.shape); ++i) {
      check_interrupt();
      const MatHeader cell = read_mat_header(stream);
      if (is_text && cell.sort == kMatChar) {
        leading_words.push_back(cell.start);
      } else {
        for (Index j = 0; is_text && j < i; ++j) {
          add({text(name, "{", j + 1, "}"), {1}, true}, leading_words[j]);
        }
        is_text = false;
        list(cell, text(name, "{", i + 1, "}"), depth + 1);
      }
      stream.skip_to(cell.end);
    }
    if (is_text) add({name, header.shape, true}, header.start);
  }

  void list_fields(const MatHeader& header, const std::string& name, int depth) {
    const Indices width = to_indices(stream.numbers(stream.tag(), false));
    const std::string names = stream.bytes(stream.tag());
    if (names.empty()) return;
    if (width.size() != 1 || width[0] < 1) refuse_mat("a struct has no names");
    const double elements = element_count(header.shape);
    for (Index element = 0; double(element) < elements; ++element) {
      for (std::size_t at = 0; at < names.size(); at += width[0]) {
        check_interrupt();
        const std::string field = names.substr(at, std::min<std::size_t>(width[0], kLongestField));
        const MatHeader value = read_mat_header(stream);
        list(value, mat_field_name(name, element, elements, field.c_str()), depth + 1);
        stream.skip_to(value.end);
      }
    }
  }

  static constexpr std::size_t kLongestField = 256;
  std::filesystem::path path_;
  std::int64_t place_;
  Container& file_;
};

}  // namespace

std::unique_ptr<Container> open_mat5(const std::filesystem::path& path, bool swapped) {
  constexpr std::int64_t kHeaderBytes = 128;
  constexpr std::size_t kLongestName = 4096;
  const auto length = static_cast<std::int64_t>(std::filesystem::file_size(path));
  auto file = std::make_unique<Container>();
  for (std::int64_t place = kHeaderBytes; place < length;) {
    check_interrupt();
    Mat5Variable variable(path, swapped, place, *file);
    const MatHeader header = read_mat_header(variable.stream);
    if (header.name.size() > kLongestName) refuse_mat("a name has no end");
    // The variable without a name holds the insides of the objects.
    if (!header.name.empty()) variable.list(header, header.name, 0);
    place = variable.stream.end_in_file();
  }
  return file;
}

}  // namespace lnrsi::io
