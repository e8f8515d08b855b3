#include "io/tables/records.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>

#include <csv.h>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/digits.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi::io {
namespace {

/// Keeps a quote that never closes from swallowing the file.
constexpr std::ptrdiff_t kMostLinesInRecord = 10'000;

constexpr std::size_t kLongLine = 1U << 18U;

bool is_blank_character(char c) { return c == ' ' || c == '\t'; }

std::string_view without_blanks(std::string_view cell) {
  while (!cell.empty() && is_blank_character(cell.front())) cell.remove_prefix(1);
  while (!cell.empty() && is_blank_character(cell.back())) cell.remove_suffix(1);
  return cell;
}

/// The length of the sign that makes a line a comment, or 0. A bare # may start a name.
std::size_t comment_sign(std::string_view line) {
  if (line.starts_with("# ") || line.starts_with("% ") || line.starts_with("##")) return 2;
  // Excel's hint, and the fence around a table that was copied from a page.
  const bool is_marker = line.starts_with("sep=") || line.starts_with("```");
  if (is_marker || line == "#" || line == "%") return line.size();
  return 0;
}

void check_line_length(std::size_t cells) {
  if (cells <= kMostColumns) return;
  throw InputError(text("a line has more than the limit of ", kMostColumns, " cells; use .npy"));
}

/// For its cells as they grow, and for libcsv's copies of it.
void require_room_for(std::string_view line, char delimiter) {
  constexpr double kBytesPerCell = 3 * (sizeof(std::string_view) + sizeof(double));
  const std::size_t cells =
      std::min<std::size_t>(std::ranges::count(line, delimiter), kMostColumns);
  const double copies = line.find('"') == std::string_view::npos ? 0 : 3;
  require_memory(kBytesPerCell * double(cells) + copies * double(line.size()),
                 "reading a long line");
}

struct Separator {
  char delimiter;
  char other = delimiter == kBlanks ? '\t' : delimiter;

  [[nodiscard]] bool is(char c) const { return c == delimiter || c == other; }
  [[nodiscard]] const char* skip_padding(const char* at, const char* end) const {
    while (at != end && (*at == ' ' || (*at == '\t' && delimiter != '\t'))) ++at;
    return at;
  }
};

/// Adds the cells from `start` on that are plain numbers. Returns the start of the first that is
/// not, or null if they end the line. Most of a table is read here, so the loop is kept bare.
[[gnu::flatten, gnu::noinline]] const char* take_numbers(const char* start, const char* end,
                                                         Separator separator, char mark,
                                                         Record& record) {
  constexpr std::size_t kBatch = 64;
  for (std::size_t count = kBatch; start && count == kBatch;) {
    const char* bounds[kBatch][2];
    double values[kBatch];
    for (count = 0; start && count < kBatch; ++count) {
      start = separator.skip_padding(start, end);
      values[count] = 0;
      const char* const stop = scan_number(start, end, mark, values[count]);
      if (stop == start || (stop != end && !separator.is(*stop))) break;
      bounds[count][0] = start;
      bounds[count][1] = stop;
      start = stop == end ? nullptr : stop + 1;
    }
    const std::size_t held = record.cells.size();
    check_line_length(held + count);
    record.cells.resize(held + count);
    for (std::size_t i = 0; i < count; ++i) record.cells[held + i] = {bounds[i][0], bounds[i][1]};
    record.values.insert(record.values.end(), values, values + count);
  }
  return start;
}

/// The cells that libcsv has found. Its callbacks cannot throw, so the room is made beforehand.
struct QuotedCells {
  std::string bytes;
  std::vector<std::size_t> ends;
  bool keep_empty = true;
  bool complete = false;

  static void add_cell(void* cell, std::size_t size, void* self) {
    auto& found = *static_cast<QuotedCells*>(self);
    if (cell) found.bytes.append(static_cast<const char*>(cell), size);
    if (cell || found.keep_empty) found.ends.push_back(found.bytes.size());
  }
  static void end_record(int /*terminator*/, void* self) {
    static_cast<QuotedCells*>(self)->complete = true;
  }
};

void reserve_amply(auto& container, std::size_t size) {
  if (container.capacity() < size) container.reserve(std::max(size, 2 * container.capacity()));
}

}  // namespace

bool starts_like_utf16(std::string_view start) {
  return start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
}

void normalise_text(std::string& content) {
  if (starts_like_utf16(content)) {
    require_memory(1.5 * static_cast<double>(content.size()), "decoding its text");
    content = to_utf8(content, "UTF-16");
  }
  if (content.starts_with("\xef\xbb\xbf")) content.erase(0, 3);
  std::size_t from = content.find('\r');
  if (from == std::string::npos) return;
  std::size_t to = from;
  while (from < content.size()) {
    from += content[from + 1] == '\n' ? 2 : 1;
    content[to++] = '\n';
    const std::size_t end = std::min(content.find('\r', from), content.size());
    std::memmove(content.data() + to, content.data() + from, end - from);
    to += end - from;
    from = end;
  }
  content.resize(to);
}

std::size_t Record::filled_size() const {
  std::size_t size = cells.size();
  while (size > 0 && cells[size - 1].empty()) --size;
  return size;
}

std::string_view RecordReader::take_line() {
  const std::size_t end = std::min(content_.find('\n', offset_), content_.size());
  const std::string_view line = content_.substr(offset_, end - offset_);
  offset_ = end + 1;
  ++line_;
  return line;
}

/// The fast path. It leaves to libcsv the lines with doubled quotes, or quotes that stay open.
bool RecordReader::split_plain(std::string_view line, Record& record) const {
  const Separator separator{delimiter_};
  const char* const end = line.data() + line.size();
  const auto ends_cell = [&](const char* at) { return at == end || separator.is(*at); };
  for (const char* start = line.data();;) {
    if (mark_) start = take_numbers(start, end, separator, mark_, record);
    if (!start) return true;
    start = separator.skip_padding(start, end);
    if (delimiter_ == kBlanks && start == end) return true;
    const char* stop = start;
    if (start != end && *start == '"') {
      const char* const closing = std::find(start + 1, end, '"');
      if (closing == end) return false;
      for (stop = closing + 1; !ends_cell(stop); ++stop) {
        if (!is_blank_character(*stop)) return false;
      }
      record.cells.push_back(without_blanks({start + 1, closing}));
    } else {
      while (!ends_cell(stop)) ++stop;
      record.cells.push_back(without_blanks({start, stop}));
    }
    record.values.push_back(NAN);
    check_line_length(record.cells.size());
    if (stop == end) return true;
    start = stop + 1;
  }
}

bool RecordReader::split_quoted(Record& record) {
  csv_parser parser = {};
  csv_init(&parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, delimiter_);
  QuotedCells found{.keep_empty = delimiter_ != kBlanks};
  offset_ = record.offset;
  line_ = record.line;
  std::string line;
  while (!found.complete && offset_ < content_.size() && line_ - record.line < kMostLinesInRecord) {
    (line = take_line()) += '\n';
    const std::size_t length = std::min(offset_, content_.size()) - record.offset + 1;
    csv_set_blk_size(&parser, length);  // Its buffer would otherwise grow in quadratic time.
    reserve_amply(found.bytes, length);
    reserve_amply(found.ends, found.ends.size() + std::ranges::count(line, delimiter_) + 1);
    if (csv_parse(&parser, line.data(), line.size(), QuotedCells::add_cell, QuotedCells::end_record,
                  &found) != line.size()) {
      return false;
    }
    check_line_length(found.ends.size());
  }
  const std::string_view bytes = unquoted_.emplace_back(std::move(found.bytes));
  record.cells.clear();
  std::size_t start = 0;
  for (const std::size_t end : found.ends) {
    record.cells.push_back(without_blanks(bytes.substr(start, end - start)));
    start = end;
  }
  record.values.assign(record.cells.size(), NAN);
  return found.complete;
}

bool RecordReader::is_row_like_comment(std::string_view line, Record& record) const {
  record.cells.clear();
  record.values.clear();
  if (!split_plain(line, record) || record.cells.size() < 2) return false;
  const std::string_view name = record.cells[0];
  if (record.cells.size() == named_width_ && (name.size() == 1 || name.starts_with("##")))
    return true;
  // A word piece such as ##ing, beside a number.
  const bool is_piece = name.starts_with("##") && name.find(' ') == std::string_view::npos &&
                        name.find_first_not_of('#') != std::string_view::npos;
  return is_piece && classify_cell(record.cells.back()) == CellKind::number;
}

bool RecordReader::next(Record& record) {
  while (offset_ < content_.size()) {
    record.offset = offset_;
    record.line = line_;
    const std::string_view line = take_line();
    if (without_blanks(line).empty()) continue;
    if (line.size() > kLongLine) require_room_for(line, delimiter_);
    std::size_t sign = comment_sign(line);
    if (sign > 0 && is_row_like_comment(line, record)) sign = 0;
    record.is_comment = sign > 0;
    record.cells.clear();
    record.values.clear();
    record.has_bad_quotes =
        !split_plain(line.substr(sign), record) && !record.is_comment && !split_quoted(record);
    if (record.has_bad_quotes) {
      offset_ = record.offset;
      line_ = record.line;
      record.cells = {take_line()};
      record.values = {NAN};
    }
    return true;
  }
  return false;
}

}  // namespace lnrsi::io
