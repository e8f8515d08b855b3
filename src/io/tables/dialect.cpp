#include "io/tables/dialect.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi::io {
namespace {

constexpr std::size_t kSampleBytes = 1U << 15U;
constexpr std::size_t kLeastSampleRecords = 12;
constexpr std::size_t kMostSampleRecords = 2000;

struct DelimiterFit {
  std::size_t digits = 0;  ///< In the cells that are numbers.
  bool is_clean = false;   ///< The rows are of one width, and hold no text.
};

DelimiterFit measure_fit(const Sample& sample) {
  const std::vector<const Record*> body = sample.body();
  DelimiterFit fit{.is_clean = body.size() == sample.records.size() - sample.records.size() / 2};
  for (const Record* record : body) {
    for (const std::string_view cell : record->cells) {
      const CellKind kind = classify_cell(cell);
      // Between commas, "5 128" comes from spaces between decimal commas: 324,5 128,25.
      const bool straddles = sample.delimiter == ',' && cell.find(' ') != std::string_view::npos;
      if (kind == CellKind::number && !straddles) {
        fit.digits += std::ranges::count_if(cell, [](char c) { return c >= '0' && c <= '9'; });
      } else if (kind != CellKind::empty && kind != CellKind::missing) {
        fit.is_clean = false;
      }
    }
  }
  return fit;
}

/// Whether most rows have this character within a cell of text, before its end.
bool words_hold(const Sample& sample, char character) {
  const auto holds = [&](std::string_view cell) {
    const std::size_t at = cell.find(character);
    return at != std::string_view::npos && at + 1 < cell.size() &&
           classify_cell(cell) == CellKind::text;
  };
  const std::vector<const Record*> body = sample.body();
  const auto row_holds = [&](const Record* row) { return std::ranges::any_of(row->cells, holds); };
  return 2 * std::ranges::count_if(body, row_holds) > std::ssize(body);
}

}  // namespace

std::vector<const Record*> Sample::body() const {
  std::vector<const Record*> rows;
  for (const Record& record : std::span(records).subspan(records.size() / 2)) {
    if (!record.is_comment && record.cells.size() == width) rows.push_back(&record);
  }
  return rows;
}

Sample sample_with(std::string_view content, char delimiter,
                   const std::vector<std::string>& missing, std::size_t named_width) {
  Sample sample{delimiter, std::make_unique<RecordReader>(content, delimiter)};
  sample.reader->expect_named_rows(named_width);
  std::size_t rows = 0;
  std::size_t bytes = 0;
  for (Record record; rows < kMostSampleRecords && sample.reader->next(record);) {
    check_interrupt();
    if (record.filled_size() == 0) continue;
    // Only the last of several comment lines can be a header.
    if (record.is_comment && !sample.records.empty() && sample.records.back().is_comment) {
      sample.records.pop_back();
    }
    for (std::string_view& cell : record.cells) {
      if (std::ranges::find(missing, cell) != missing.end() && !parse_number(cell)) cell = "NA";
    }
    sample.records.push_back(record);
    if (record.is_comment) continue;
    for (const std::string_view cell : record.cells) bytes += cell.size() + 1;
    if (++rows >= kLeastSampleRecords && bytes > kSampleBytes) break;
  }
  while (!sample.records.empty() && sample.records.back().is_comment) sample.records.pop_back();
  std::map<std::size_t, std::size_t> counts;
  std::size_t commonest = 0;
  for (const Record& record : std::span(sample.records).subspan(sample.records.size() / 2)) {
    if (record.is_comment) continue;
    const std::size_t width = record.cells.size();
    if (std::pair(++counts[width], width) > std::pair(commonest, sample.width)) {
      commonest = counts[width];
      sample.width = width;
    }
  }
  return sample;
}

Sample sample_table(std::string_view content, std::string_view delimiters,
                    const std::vector<std::string>& missing) {
  std::vector<std::pair<Sample, std::size_t>> candidates;
  std::size_t most_digits = 0;
  for (const char delimiter : delimiters) {
    Sample sample = sample_with(content, delimiter, missing);
    if (sample.width < 2) continue;
    const DelimiterFit fit = measure_fit(sample);
    if (fit.is_clean) return sample;
    // Spaces must not win by the digits within words, as in "option 1,option 2".
    const auto divides_words = [&](auto& rival) {
      return words_hold(sample, rival.first.delimiter);
    };
    if (delimiter == kBlanks && std::ranges::any_of(candidates, divides_words)) continue;
    most_digits = std::max(most_digits, fit.digits);
    candidates.emplace_back(std::move(sample), fit.digits);
  }
  // Spaces find a few more digits than the true delimiter, within names such as "Sample 12".
  for (auto& [sample, digits] : candidates) {
    if (2 * digits >= most_digits) return std::move(sample);
  }
  return sample_with(content, kWholeLine, missing);
}

NumberStyle infer_number_style(std::span<const Record> rows,
                               const std::vector<std::size_t>& columns, char delimiter) {
  const char usual_mark = delimiter == ';' ? ',' : '.';
  std::ptrdiff_t lead_of_points = 0;  // Over commas, among cells that can be read in one way only.
  bool has_proof = false;
  std::array<bool, 2> either_way = {};  // Whether 1.234, and whether 1,234, occurs.
  std::string doubt;
  for (const std::size_t column : columns) {
    bool has_whole = false;
    const Record* unusual = nullptr;
    for (const Record& row : rows) {
      if (row.is_comment || column >= row.cells.size()) continue;
      const std::string_view cell = row.cells[column];
      has_whole |= is_whole_number(cell);
      if (cell.find_first_of(".,") == std::string_view::npos) continue;
      const bool with_point = parse_number(cell, {'.', true}).has_value();
      const bool with_comma = parse_number(cell, {',', true}).has_value();
      lead_of_points += int{with_point} - int{with_comma};
      has_proof |= with_point != with_comma;
      if (!with_point || !with_comma) continue;
      either_way[cell.find(',') != std::string_view::npos] = true;
      if (cell.find(usual_mark) == std::string_view::npos) unusual = &row;
    }
    if (unusual && doubt.empty() && (has_whole || (either_way[0] && either_way[1]))) {
      doubt = text("line ", unusual->line, " has ", cited(unusual->cells[column]));
    }
  }
  if (has_proof) return {lead_of_points >= 0 ? '.' : ',', true};
  if (!doubt.empty()) {
    throw InputError(doubt + ", which may be a decimal or a thousand; give the decimal mark with " +
                     "--decimal point or --decimal comma");
  }
  return {either_way[0] == either_way[1] ? usual_mark : either_way[0] ? '.' : ','};
}

}  // namespace lnrsi::io
