#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.hpp"
#include "io/arrays/formats.hpp"

/// The path of a sound .npz archive of the input's parts, which are names and .npy files in turn,
/// with "<>" after each. Mutating an archive itself would only ever reach libzip's checksums.
inline std::filesystem::path archive_of(std::string_view bytes) {
  const auto next_part = [&] {
    const std::string part(bytes.substr(0, bytes.find("<>")));
    bytes.remove_prefix(std::min(bytes.size(), part.size() + 2));
    return part;
  };
  std::map<std::string, std::string> files{{"spare", "\x93NUMPY"}};
  while (!bytes.empty()) {
    std::string name = next_part();
    std::erase_if(name, [](char c) { return c < ' ' || c > '~'; });
    files[name] = next_part();
  }
  if (files.size() > 1) files.erase("spare");  // libzip writes no empty archive.
  const std::string archive = lnrsi::io::npz_archive({files.begin(), files.end()});
  static const int file = memfd_create("archive", 0);
  require(ftruncate(file, 0) == 0 &&
          pwrite(file, archive.data(), archive.size(), 0) == std::ssize(archive));
  return "/proc/self/fd/" + std::to_string(file);
}
