#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace lnrsi::io {

/// Deflate, which gzip, zip and MAT files use, expands data by no more than this.
inline constexpr double kMostExpansion = 1032;

inline constexpr std::size_t kLongestLine = 64U << 20U;

/// Bytes that are read once, from start to end, so that a pipe serves as well as a file.
class Source {
 public:
  /// Fills a buffer, and returns fewer bytes than were asked for only at the end.
  using Reader = std::function<std::size_t(char* buffer, std::size_t size)>;

  /// `most_bytes` bounds what the reader can give.
  Source(Reader reader, double most_bytes) : reader_(std::move(reader)), most_bytes_(most_bytes) {}

  /// A file, or standard input for "-". gzip is undone.
  [[nodiscard]] static Source file(const std::filesystem::path& path);
  /// The bytes of a file as they are, from some place on.
  [[nodiscard]] static Source stored(const std::filesystem::path& path, double place = 0);
  /// `bytes` must outlive the source.
  [[nodiscard]] static Source memory(std::string_view bytes);

  /// Whether a library that opens the same path finds the same bytes, and can seek in them.
  [[nodiscard]] bool is_plain_file() const { return plain_file_; }

  /// Up to `size` of the next bytes, which stay unread.
  [[nodiscard]] std::string_view peek(std::size_t size);
  /// Refuses a header's claim that `bytes` follow if they cannot. Call it before allocating.
  void require(double bytes) const;
  /// Reads exactly `size` bytes.
  void read(char* buffer, std::size_t size);
  void skip(std::size_t size);
  /// Reads the text that is left, within the memory budget and the limit on a line.
  [[nodiscard]] std::string rest();
  /// Refuses further bytes. Reaching the end also verifies the checksum of compressed data.
  void expect_end();

 private:
  std::size_t read_some(char* buffer, std::size_t size);

  Reader reader_;
  double most_bytes_;
  bool plain_file_ = false;
  std::string peeked_;
};

}  // namespace lnrsi::io
