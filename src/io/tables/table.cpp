#include "io/tables/table.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <limits>
#include <unordered_map>
#include <utility>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/text.hpp"
#include "base/vectorised.hpp"
#include "io/bytes/words.hpp"
#include "io/tables/records.hpp"

namespace lnrsi::io {
namespace {

constexpr std::size_t kBytesPerChunk = 1U << 18U;

/// Numbers words by first appearance.
class WordList {
 public:
  double place(std::string_view word) {
    if (const auto found = places_.find(word); found != places_.end()) return found->second;
    return places_[words.emplace_back(word)] = static_cast<double>(places_.size());
  }

  std::deque<std::string> words;

 private:
  std::unordered_map<std::string_view, double> places_;
};

/// Whole records that one task parses.
struct TextChunk {
  std::string_view content;
  Index first_line = 0;
  Index first_row = 0;  ///< Where its rows go, if no earlier line is empty.
  Index rows = 0;
  Index passed_over = 0;  ///< Comments and rows of bare separators that have data below them.
  std::vector<std::vector<std::string>> categories;  ///< As in the table, but its own.
};

LNRSI_VECTORISED Index count_character(std::string_view content, char wanted) {
  constexpr std::size_t kRun = 224;  // A byte can count this many.
  Index count = 0;
  for (std::size_t at = content.find(wanted); at < content.size(); at += kRun) {
    const std::string_view run(&content[at], std::min(kRun, content.size() - at));
    std::uint8_t found = 0;
#pragma omp simd reduction(+ : found)
    for (const char c : run) found += c == wanted ? 1 : 0;
    count += found;
  }
  return count;
}

/// Cuts at line ends outside quotes, and returns the most rows that the chunks can hold.
Index cut_into_chunks(const Layout& layout, std::vector<TextChunk>& chunks) {
  Index line = layout.first_line;
  Index row = 0;
  for (std::string_view rest = layout.rows; !rest.empty(); check_interrupt()) {
    std::size_t end = 0;
    Index quotes = 0;
    do {
      const std::size_t from = end;
      end = std::min(rest.find('\n', from == 0 ? kBytesPerChunk : from), rest.size() - 1) + 1;
      quotes += count_character(rest.substr(from, end - from), '"');
    } while (quotes % 2 == 1 && end < rest.size());
    chunks.push_back({rest.substr(0, end), line, row});
    const Index breaks = count_character(chunks.back().content, '\n');
    line += breaks;
    const Index lines = breaks + (rest[end - 1] != '\n');
    row += std::min(lines, static_cast<Index>(end / layout.least_cells) + 1);
    rest.remove_prefix(end);
  }
  return row;
}

/// The value of a cell that is not a plain number.
double irregular_value(const Layout& layout, const Record& record, std::size_t column) {
  const std::string_view cell = record.cells[column];
  if (cell.empty() || std::ranges::count(layout.missing, cell) > 0) return NAN;
  if (const auto logical = parse_logical(cell)) return *logical;
  const auto value = parse_number(cell, layout.style);
  if (value && !std::isinf(*value)) return *value;
  if (is_missing(cell)) return NAN;
  const CellKind kind = classify_cell(cell);
  if (layout.columns[column].kind == Column::Kind::unknown && kind != CellKind::number) {
    return std::numeric_limits<double>::infinity();
  }
  const std::string cause =
      value ? "is infinite; correct it, or leave it empty"
      : kind == CellKind::number
          ? text("is not a number with a decimal ",
                 layout.style.decimal_mark == '.' ? "point" : "comma",
                 "; correct it, or set the mark with --decimal")
          : text("is not a number; correct it, or leave the column out with --ignore ", column + 1);
  throw InputError(
      text("line ", record.line, ", ", layout.describe(column), ": ", cited(cell), " ", cause));
}

/// The first `leading_numbers` columns hold numbers.
void store_row(const Layout& layout, std::size_t leading_numbers, const Record& record, Index row,
               std::vector<WordList>& categories, Table& table) {
  if (record.has_bad_quotes) {
    throw InputError(text("line ", record.line, " has a quote that is not closed properly"));
  }
  const std::size_t width = layout.columns.size();
  if (record.cells.size() < layout.least_cells || record.filled_size() > width) {
    throw InputError(text("line ", record.line, " has ", record.cells.size(),
                          record.cells.size() == 1 ? " cell" : " cells", ", but most rows have ",
                          width, "; the file may be cut short or hold more than one table"));
  }
  table.lines[row] = record.line;
  double* numbers = table.numbers.data() + row * table.numbers.cols();
  const std::size_t most_plain = std::min(leading_numbers, record.values.size());
  std::size_t plain = 0;
  for (; plain < most_plain && std::isfinite(record.values[plain]); ++plain)
    *numbers++ = record.values[plain];
  for (std::size_t column = plain; column < width; ++column) {
    const Column::Kind kind = layout.columns[column].kind;
    if (kind == Column::Kind::skipped) continue;
    const bool is_present = column < record.cells.size();
    if (kind == Column::Kind::words) {
      if (is_present) table.words[table.slots[column]][row] = record.cells[column];
    } else if (kind == Column::Kind::categories) {
      *numbers++ = categories[table.slots[column]].place(is_present ? record.cells[column] : "");
    } else if (is_present) {
      const double value = record.values[column];
      *numbers++ = std::isfinite(value) ? value : irregular_value(layout, record, column);
    } else {
      *numbers++ = NAN;
    }
  }
}

void parse_chunk(const Layout& layout, TextChunk& chunk, Table& table) {
  RecordReader reader(chunk.content, layout.delimiter, chunk.first_line);
  reader.read_numbers(layout.style.decimal_mark);
  const auto leading_numbers = std::ranges::find_if(layout.columns,
                                                    [](const Column& column) {
                                                      return column.kind != Column::Kind::numbers;
                                                    }) -
                               layout.columns.begin();
  reader.expect_named_rows(layout.named_width);
  std::vector<WordList> categories(table.categories.size());
  Index waiting = 0;
  for (Record record; reader.next(record); reader.release()) {
    if (record.is_comment || record.filled_size() == 0) {
      ++waiting;
      continue;
    }
    store_row(layout, leading_numbers, record, chunk.first_row + chunk.rows++, categories, table);
    chunk.passed_over += std::exchange(waiting, 0);
    if (chunk.content.size() > 2 * kBytesPerChunk) check_interrupt();
  }
  for (const WordList& list : categories)
    chunk.categories.emplace_back(list.words.begin(), list.words.end());
}

/// Gives the chunks' words of each column one numbering.
void join_categories(const std::vector<TextChunk>& chunks, Table& table) {
  parallel_for(std::ssize(table.categories), [&](Index slot) {
    WordList all;
    for (const TextChunk& chunk : chunks) {
      std::vector<double> places;
      for (const std::string& word : chunk.categories[slot]) places.push_back(all.place(word));
      for (Index row = chunk.first_row; !places.empty() && row < chunk.first_row + chunk.rows;
           ++row) {
        table.numbers(row, slot) = places[static_cast<std::size_t>(table.numbers(row, slot))];
      }
    }
    table.categories[slot].assign(all.words.begin(), all.words.end());
  });
}

void mark_missing_numbers(const std::vector<std::string>& missing, Table& table) {
  for (const double value : missing_numbers(missing)) {
    for (Index row = 0; row < table.numbers.rows(); ++row) {
      for (Index slot = 0; slot < table.numbers.cols(); ++slot) {
        const bool is_number = table.categories.empty() || table.categories[slot].empty();
        if (is_number && table.numbers(row, slot) == value) table.numbers(row, slot) = NAN;
      }
    }
  }
}

/// Closes the gaps that empty lines left between the chunks' rows.
void close_gaps(const std::vector<TextChunk>& chunks, Table& table) {
  Index rows = 0;
  for (const TextChunk& chunk : chunks) {
    check_interrupt();
    const auto shift = [&](auto* items, Index per_row) {
      std::move(items + chunk.first_row * per_row, items + (chunk.first_row + chunk.rows) * per_row,
                items + rows * per_row);
    };
    if (chunk.first_row > rows) {
      shift(table.numbers.data(), table.numbers.cols());
      shift(table.lines.data(), 1);
      for (auto& column : table.words) shift(column.data(), 1);
    }
    rows += chunk.rows;
  }
  table.numbers.conservativeResize(rows, Eigen::NoChange);
  table.lines.resize(rows);
  for (auto& column : table.words) column.resize(rows);
}

}  // namespace

Table parse_table(const Layout& layout) {
  std::vector<TextChunk> chunks;
  const Index most_rows = cut_into_chunks(layout, chunks);
  Table table;
  Index numeric = 0;
  Index wordy = 0;
  for (const Column& column : layout.columns) {
    const bool is_skipped = column.kind == Column::Kind::skipped;
    table.slots.push_back(is_skipped                           ? -1
                          : column.kind == Column::Kind::words ? wordy++
                                                               : numeric++);
  }
  const auto row_bytes = double((numeric + 1) * sizeof(double) + wordy * sizeof(std::string));
  require_memory(double(most_rows) * row_bytes, "reading the table",
                 "a float32 .npy file needs less");
  table.numbers = on_huge_pages<Matrix>(most_rows, numeric);
  table.words.resize(wordy);
  parallel_for(wordy, [&](Index slot) {
    std::vector<std::string>& column = table.words[slot];
    column.reserve(most_rows);
    advise_huge_pages(column.data(), most_rows * sizeof(std::string));
    column.resize(most_rows);
  });
  table.lines.resize(most_rows);
  if (std::ranges::count(layout.columns, Column::Kind::categories, &Column::kind) > 0) {
    table.categories.resize(numeric);
  }
  parallel_for(std::ssize(chunks), [&](Index i) { parse_chunk(layout, chunks[i], table); });
  join_categories(chunks, table);
  close_gaps(chunks, table);
  mark_missing_numbers(layout.missing, table);

  Index passed_over = 0;
  for (const TextChunk& chunk : chunks) passed_over += chunk.passed_over;
  table.notes = layout.notes;
  if (passed_over > 0) {
    table.notes.push_back(text("comments and rows without a value, left out: ", passed_over));
  }
  return table;
}

}  // namespace lnrsi::io
