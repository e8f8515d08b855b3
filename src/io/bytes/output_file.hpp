#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lnrsi::io {

/// A file that is written beside its place and moved there by commit(), so that a failure leaves
/// the earlier one whole. "-" (standard output), devices and pipes are written directly.
/// Failures throw std::system_error.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  /// Ends the writing. Once it has returned, a full disk can no longer make commit() fail.
  void close();
  void commit();

 private:
  void flush();
  void send(std::string_view bytes);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path target_;     ///< The path with its links followed.
  std::filesystem::path temporary_;  ///< Empty when writing directly, and after commit().
  bool replaces_ = false;
  int descriptor_ = -1;
  std::string pending_;
};

/// Whether OutputFile writes to `path` directly rather than replacing it.
[[nodiscard]] bool is_stream(const std::filesystem::path& path);

}  // namespace lnrsi::io
