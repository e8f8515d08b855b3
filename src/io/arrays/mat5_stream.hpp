#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

#include <zlib.h>

#include "io/arrays/array.hpp"

namespace lnrsi::io {

/// The elements of one variable of a MAT v5 or v7 file, inflated if need be. Each element is a tag
/// of its type and length, and then its data, padded to eight bytes.
class MatStream {
 public:
  struct Tag {
    int type = 0;
    std::int64_t bytes = 0;
    std::int64_t end = 0;  ///< Where the next element starts.
  };
  static constexpr int kMatrix = 14;

  /// `place` is that of the variable in the file.
  MatStream(const std::filesystem::path& path, bool swapped, std::int64_t place);
  ~MatStream();
  MatStream(const MatStream&) = delete;
  MatStream& operator=(const MatStream&) = delete;

  /// Where the next variable starts in the file.
  [[nodiscard]] std::int64_t end_in_file() const { return end_in_file_; }
  [[nodiscard]] std::int64_t position() const { return position_; }
  [[nodiscard]] bool swapped() const { return swapped_; }

  [[nodiscard]] Tag tag();
  /// The data of the element whose tag was just read. Each passes on to the next element.
  [[nodiscard]] std::string bytes(const Tag& tag);
  [[nodiscard]] Array numbers(const Tag& tag, bool allows_float);
  /// How an element of this type stores a number or a character.
  [[nodiscard]] ElementType element_type(const Tag& tag) const;

  void skip_to(std::int64_t position);
  /// Reads on to the checksum of a compressed variable.
  void verify();

 private:
  std::size_t read_some(char* out, std::size_t size);
  std::size_t read_stored(char* out, std::size_t size);
  std::uint32_t word();

  std::ifstream file_;
  bool swapped_;
  bool compressed_ = false;
  std::int64_t end_in_file_ = 0;
  std::int64_t unread_ = 0;  ///< Of the file, up to that end.
  std::int64_t position_ = 0;
  double most_bytes_ = 0;
  z_stream zlib_ = {};
  std::string packed_;
};

}  // namespace lnrsi::io
