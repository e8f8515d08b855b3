#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace lnrsi::io {

inline constexpr std::size_t kMostColumns = 2'000'000;
/// As a delimiter: any run of spaces and tabs.
inline constexpr char kBlanks = ' ';
/// As a delimiter: none, so that a line is one cell.
inline constexpr char kWholeLine = '\x1f';

[[nodiscard]] bool starts_like_utf16(std::string_view start);

/// Makes a file's bytes into UTF-8 with no byte-order mark, in which \n ends every line.
void normalise_text(std::string& content);

/// A line of a table, or several when a quoted cell holds line breaks.
struct Record {
  std::vector<std::string_view> cells;  ///< Unquoted and trimmed.
  /// Each cell's value, if the reader was asked for numbers and it is a plain one; else NaN.
  std::vector<double> values;
  std::size_t offset = 0;  ///< Where it starts in the text.
  std::ptrdiff_t line = 0;
  bool is_comment = false;      ///< Its cells are then those after the comment sign.
  bool has_bad_quotes = false;  ///< Its one cell is then its first line.

  /// The number of cells up to the last that is not empty.
  [[nodiscard]] std::size_t filled_size() const;
};

/// Splits normalised text into records, passing over empty lines.
class RecordReader {
 public:
  RecordReader(std::string_view content, char delimiter, std::ptrdiff_t first_line = 1)
      : content_(content), delimiter_(delimiter), line_(first_line) {}

  /// Fills Record::values from now on, so that the digits are passed over only once.
  void read_numbers(char decimal_mark) { mark_ = decimal_mark == delimiter_ ? '\0' : decimal_mark; }

  /// In a table whose rows start with a name, a line such as "## a,1,2" or "# 1 2" is a row if it
  /// has this many cells.
  void expect_named_rows(std::size_t width) { named_width_ = width; }

  /// False at the end. The cells stay valid until release().
  bool next(Record& record);
  void release() { unquoted_.clear(); }

 private:
  bool split_plain(std::string_view line, Record& record) const;
  bool split_quoted(Record& record);
  bool is_row_like_comment(std::string_view line, Record& record) const;
  std::string_view take_line();

  std::string_view content_;
  char delimiter_;
  char mark_ = '\0';
  std::ptrdiff_t line_;
  std::size_t named_width_ = 0;
  std::size_t offset_ = 0;
  std::deque<std::string> unquoted_;
};

}  // namespace lnrsi::io
