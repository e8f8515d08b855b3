// Each variable is five integers, its name and its values by column.

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "io/arrays/mat.hpp"
#include "io/arrays/sparse.hpp"

namespace lnrsi::io {
namespace {

enum Mat4Form { kMat4Numbers, kMat4Text, kMat4Sparse };
constexpr std::array<ElementType, 6> kMat4Types{
    {{'f', 8}, {'f', 4}, {'i', 4}, {'i', 2}, {'u', 2}, {'u', 1}}};

struct Mat4Array {
  std::filesystem::path path;
  double place = 0;  ///< Of its values.
  ElementType type;
  Shape shape;

  [[nodiscard]] Array read(double first, const Shape& part) const {
    Source source = Source::stored(path, place + first * type.bytes);
    Array array = read_elements(source, part, type, false);
    array.column_major = true;
    return array;
  }

  /// A sparse matrix is stored as rows of row, column and value. The last gives its size.
  [[nodiscard]] Shape sparse_size() const {
    if (shape[0] < 1 || shape[1] < 3) refuse_mat("a sparse matrix lacks its size");
    Vector sizes(2);
    for (Index i = 0; i < 2; ++i)
      sizes[i] = to_doubles(read(double((i + 1) * shape[0] - 1), {1}))[0];
    return sparse_shape(sizes);
  }

  [[nodiscard]] Array read_sparse() const {
    const Index count = shape[0] - 1;
    const Indices rows = to_indices(read(0, {count}));
    const Indices cols = to_indices(read(double(shape[0]), {count}));
    const Vector values = to_doubles(read(2 * double(shape[0]), {count}));
    EntryList entries(sparse_size(), double(count));
    for (Index i = 0; i < count; ++i) entries.add(rows[i] - 1, cols[i] - 1, values[i]);
    return entries.take();
  }

  [[nodiscard]] Array read_text() const {
    const Indices codes = to_indices(read(0, {static_cast<Index>(element_count(shape))}));
    std::vector<std::string> words;
    append_mat_rows({reinterpret_cast<const char*>(codes.data()), codes.size() * sizeof(int)},
                    shape[0], sizeof(int), false, words);
    return array_of_words(std::move(words));
  }
};

}  // namespace

std::unique_ptr<Container> open_mat4(const std::filesystem::path& path) {
  constexpr int kLongestName = 4096;
  const auto length = static_cast<double>(std::filesystem::file_size(path));
  auto file = std::make_unique<Container>();
  for (double place = 0; place < length;) {
    Source source = Source::stored(path, place);
    std::array<std::uint32_t, 5> header = {};
    source.read(reinterpret_cast<char*>(header.data()), sizeof(header));
    // The thousands of its type are 0 in a little-endian file and 1 in a big-endian one.
    const bool swapped = header[0] / 1000 != unsigned{std::endian::native == std::endian::big};
    for (std::uint32_t& word : header) word = swapped ? __builtin_bswap32(word) : word;
    const auto [code, rows, cols, is_complex, name_length] = header;
    if (code >= 2000 || code / 10 % 100 >= kMat4Types.size() || code % 10 > kMat4Sparse ||
        name_length > kLongestName || is_complex > 1) {
      refuse_mat("its header is that of no known version");
    }
    std::string name(name_length, '\0');
    source.read(name.data(), name.size());
    name.erase(std::min(name.find('\0'), name.size()));
    Mat4Array stored{
        path, place + sizeof(header) + name_length, kMat4Types[code / 10 % 100], {rows, cols}};
    stored.type.swapped = swapped;
    place = stored.place + element_count(stored.shape) * stored.type.bytes * (1 + is_complex);
    if (place > length) refuse_mat("an array is larger than the file");
    const auto form = static_cast<Mat4Form>(code % 10);
    Variable variable{name, form == kMat4Sparse ? stored.sparse_size() : stored.shape,
                      form == kMat4Text};
    if (is_complex == 1 || (form == kMat4Sparse && cols > 3)) variable.obstacle = kComplexObstacle;
    file->add(std::move(variable), [stored, form] {
      if (form == kMat4Numbers) return stored.read(0, stored.shape);
      return form == kMat4Text ? stored.read_text() : stored.read_sparse();
    });
  }
  return file;
}

}  // namespace lnrsi::io
