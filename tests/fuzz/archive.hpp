#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.hpp"
#include "io/arrays/formats.hpp"
#include "io/labels.hpp"

/// The input's parts: names and .npy files in turn, with "<>" after each.
inline std::vector<std::pair<std::string, std::string>> parts_of(std::string_view bytes) {
  const auto next_part = [&] {
    const std::string part(bytes.substr(0, bytes.find("<>")));
    bytes.remove_prefix(std::min(bytes.size(), part.size() + 2));
    return part;
  };
  std::vector<std::pair<std::string, std::string>> parts;
  while (!bytes.empty()) {
    std::string name = next_part();
    std::erase_if(name, [](char c) { return c < ' ' || c > '~'; });
    parts.emplace_back(name, next_part());
  }
  return parts;
}

/// The path of a file in memory that holds these bytes, until the next call.
inline std::filesystem::path file_of(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  require(ftruncate(file, 0) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return "/proc/self/fd/" + std::to_string(file);
}

/// The path of a sound .npz archive of the parts. Mutating an archive itself would only ever reach
/// libzip's checksums.
inline std::filesystem::path archive_of(std::string_view bytes) {
  const auto parts = parts_of(bytes);
  std::map<std::string, std::string> files(parts.begin(), parts.end());
  if (files.empty()) files["spare"] = "\x93NUMPY";  // libzip writes no empty archive.
  return file_of(lnrsi::io::npz_archive({files.begin(), files.end()}));
}

/// Reads each variable, as points that stay sparse, as dense ones, and as labels.
inline void use_all(lnrsi::io::Container& file) {
  attempt([&] { std::ignore = file.choose_matrix(""); });
  for (std::size_t i = 0; i < std::min<std::size_t>(file.variables().size(), 20); ++i) {
    attempt([&] { use({file.read(i)}, i % 2 == 1, true); });
    attempt([&] { use({file.read(i)}); });
    attempt([&] { std::ignore = lnrsi::io::labels_of_array(file.read(i)); });
  }
}
