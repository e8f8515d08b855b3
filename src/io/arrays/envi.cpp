// An ENVI image is a file of bare values beside a header of lines such as "bands = 200".

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/formats.hpp"
#include "io/bytes/words.hpp"
#include "io/tables/cells.hpp"

namespace lnrsi::io {
namespace {

constexpr std::array kEnviExtensions{"", ".img", ".dat", ".raw", ".bsq", ".bil", ".bip", ".bin"};

std::string_view trimmed(std::string_view words) {
  constexpr std::string_view kSpace = " \t\r\n";
  words.remove_prefix(std::min(words.find_first_not_of(kSpace), words.size()));
  return words.substr(0, words.find_last_not_of(kSpace) + 1);
}

class EnviHeader {
 public:
  explicit EnviHeader(std::string_view rest) {
    while (!rest.empty()) {
      std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
      const std::size_t sign = rest.substr(0, end).find('=');
      if (sign != std::string_view::npos && !rest.starts_with(';')) {
        std::string_view value = trimmed(rest.substr(sign + 1, end - sign - 1));
        if (value.starts_with('{')) {  // A list runs on to its closing brace.
          const std::size_t open = value.data() - rest.data();
          end = std::min(rest.find('}', open), rest.size());
          value = rest.substr(open + 1, end - open - 1);
        }
        fields_[lower_case(trimmed(rest.substr(0, sign)))] = value;
      }
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }

  [[nodiscard]] std::string_view word(const std::string& key) const {
    const auto found = fields_.find(key);
    return found == fields_.end() ? "" : trimmed(found->second);
  }

  [[nodiscard]] Index whole(const std::string& key, Index least) const {
    if (least == 0 && !fields_.contains(key)) return 0;
    const double value = parse_number(word(key)).value_or(-1);
    if (value >= double(least) && value == std::floor(value) && value < kLongInteger) {
      return static_cast<Index>(value);
    }
    throw InputError(text("the ENVI header needs a whole number from ", least, " for '", key,
                          "', but has ", fields_.contains(key) ? cited(word(key)) : "none"));
  }

  [[nodiscard]] std::vector<std::string> list(const std::string& key) const {
    std::vector<std::string> items;
    for (std::string_view rest = word(key); !rest.empty();) {
      const std::size_t end = std::min(rest.find(','), rest.size());
      items.emplace_back(trimmed(rest.substr(0, end)));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    return items;
  }

  [[nodiscard]] ElementType type() const {
    const std::map<Index, ElementType> types{{1, {'u', 1}},  {2, {'i', 2}},  {3, {'i', 4}},
                                             {4, {'f', 4}},  {5, {'f', 8}},  {12, {'u', 2}},
                                             {13, {'u', 4}}, {14, {'i', 8}}, {15, {'u', 8}}};
    const auto found = types.find(whole("data type", 1));
    if (found == types.end()) {
      throw InputError(
          text("the ENVI data type is ", word("data type"), ", which is not a real one"));
    }
    const bool is_big = whole("byte order", 0) == 1;
    return {found->second.kind, found->second.bytes,
            is_big != (std::endian::native == std::endian::big)};
  }

 private:
  std::map<std::string, std::string_view> fields_;
};

/// Turns each line of B x W into W x B.
template <typename Scalar>
void interleave_lines(RowMatrix<Scalar>& values, const Shape& shape) {
  parallel_for(shape[0], [&](Index line) {
    Scalar* const start = values.data() + line * shape[1] * shape[2];
    const RowMatrix<Scalar> stored = Eigen::Map<RowMatrix<Scalar>>(start, shape[2], shape[1]);
    Eigen::Map<RowMatrix<Scalar>>(start, shape[1], shape[2]) = stored.transpose();
  });
}

bool is_envi_header(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return false;
  constexpr std::size_t kWithByteOrderMark = 7;
  return Source::file(path).peek(kWithByteOrderMark).find("ENVI") != std::string_view::npos;
}

}  // namespace

std::optional<EnviFiles> find_envi(const std::filesystem::path& path) {
  using Path = std::filesystem::path;
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".hdr" && is_envi_header(path)) {
    for (std::string ending : kEnviExtensions) {
      if (path.extension() == ".HDR") std::ranges::transform(ending, ending.begin(), toupper);
      const Path values = Path(path).replace_extension() += ending;
      if (std::filesystem::is_regular_file(values)) return EnviFiles{path, values};
    }
    throw InputError("this ENVI header has no .img, .dat or .raw file beside it; give its values");
  }
  const bool may_replace = std::ranges::count(kEnviExtensions, extension) > 0;
  for (const char* const ending : {".hdr", ".HDR"}) {
    for (const Path& header : {Path(path) += ending, Path(path).replace_extension(ending)}) {
      if ((may_replace || header.stem() == path.filename()) && is_envi_header(header)) {
        return EnviFiles{header, path};
      }
    }
  }
  return {};
}

std::unique_ptr<Container> read_envi(std::string_view header_text, Source& values) {
  const EnviHeader header(header_text);
  const Shape shape{header.whole("lines", 1), header.whole("samples", 1), header.whole("bands", 1)};
  const std::string order = lower_case(header.word("interleave"));
  if (order != "bsq" && order != "bil" && order != "bip" && shape[2] > 1) {
    throw InputError(
        text("the ENVI interleave is ", cited(order), ", but must be bsq, bil or bip"));
  }
  values.skip(static_cast<std::size_t>(header.whole("header offset", 0)));
  Array cube = read_elements(values, shape, header.type());
  if (!values.peek(1).empty()) {
    throw InputError(text("the ENVI file holds more than the ", describe_shape(shape),
                          " values of its header; check the sizes and the data type there"));
  }
  if (order == "bil") std::visit([&](auto& all) { interleave_lines(all, shape); }, cube.values);
  if (order == "bsq") {
    cube.shape = {shape[0] * shape[1], shape[2]};
    cube.column_major = true;
    make_row_major(cube);
    cube.shape = shape;
  }
  if (const auto absent = parse_number(header.word("data ignore value"))) {
    mark_missing(cube.values, {*absent});
  }
  auto file = std::make_unique<Container>();
  const char* const names = header.word("band names").empty() ? "wavelength" : "band names";
  file->add({.shape = shape, .column_names = names},
            [cube = std::move(cube)]() mutable { return std::move(cube); });
  if (const std::vector<std::string> bands = header.list(names); !bands.empty()) {
    file->add({names, {std::ssize(bands)}, true}, [bands] { return array_of_words(bands); });
  }
  return file;
}

std::unique_ptr<Container> open_envi(const EnviFiles& files) {
  const std::string header = Source::file(files.header).rest();
  const bool is_packed = EnviHeader(header).whole("file compression", 0) == 1;
  Source values = is_packed ? Source::file(files.values) : Source::stored(files.values);
  return read_envi(header, values);
}

}  // namespace lnrsi::io
