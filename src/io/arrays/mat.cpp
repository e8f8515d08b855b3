#include "io/arrays/mat.hpp"

#include <bit>
#include <fstream>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/formats.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::io {

void refuse_mat(std::string_view cause) {
  throw InputError(text("the MAT file is cut short or damaged (", printable(cause), ")"));
}

Variable mat_object(std::string name, std::string_view class_name) {
  const bool holds_numbers = class_name.ends_with("table") || class_name == "dataset" ||
                             class_name == "gpuArray" || class_name == "dlarray";
  return {.name = std::move(name),
          .standing = holds_numbers ? Variable::Standing::may_be_matrix : Variable::Standing::aside,
          .obstacle = text("is of MATLAB's class ", cited(class_name),
                           "; save it as a plain matrix, or as a cell array of character vectors")};
}

std::string mat_field_name(const std::string& name, Index element, double elements,
                           std::string_view field) {
  return text(name, elements > 1 ? text("(", element + 1, ")") : "", ".", field);
}

void append_mat_rows(std::string_view characters, Index rows, int unit, bool swapped,
                     std::vector<std::string>& words) {
  if (rows > std::ssize(characters) || characters.empty()) rows = 1;
  rows = std::max<Index>(rows, 1);
  require_memory(double(rows) * sizeof(std::string) + 3. * double(characters.size()), "its text");
  const std::size_t first = words.size();
  words.resize(first + rows);
  Index row = -1;
  for (std::size_t at = 0; at + unit <= characters.size(); at += unit) {
    const bool continues =
        unit == 1 && at > 0 && static_cast<unsigned char>(characters[at]) / 64 == 2;
    if (!continues) row = (row + 1) % rows;
    words[first + row] += characters.substr(at, unit);
  }
  const bool little = (std::endian::native == std::endian::little) != swapped;
  const std::string encoding = text("UTF-", 8 * unit, little ? "LE" : "BE");
  for (std::size_t i = first; i < words.size(); ++i) {
    if (unit > 1) words[i] = to_utf8(words[i], encoding.c_str());
    words[i].erase(words[i].find_last_not_of(std::string_view(" \0", 2)) + 1);
  }
}

std::unique_ptr<Container> open_mat(const std::filesystem::path& path) {
  using namespace std::string_view_literals;
  constexpr int kVersionPlace = 124;
  std::string version(4, '\0');
  std::ifstream(path, std::ios::binary).seekg(kVersionPlace).read(version.data(), 4);
  const bool little = version.ends_with("IM");
  if (version == "\0\2IM"sv || version == "\2\0MI"sv) return open_mat73(path);
  if (version != "\0\1IM"sv && version != "\1\0MI"sv) return open_mat4(path);
  return open_mat5(path, little != (std::endian::native == std::endian::little));
}

}  // namespace lnrsi::io
