#include <algorithm>
#include <cmath>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/formats.hpp"
#include "io/arrays/sparse.hpp"
#include "io/bytes/words.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/records.hpp"

namespace lnrsi::io {
namespace {

struct MarketBanner {
  bool is_sparse = false;
  bool is_pattern = false;
  double mirror = 0;  ///< The factor by which each entry is repeated across the diagonal.
};

/// The lines of numbers in a Matrix Market file.
class MarketLines {
 public:
  explicit MarketLines(std::string_view content) : reader_(content, kBlanks) {
    reader_.read_numbers('.');
  }

  MarketBanner banner() {
    reader_.next(record_);
    record_.cells.resize(5);
    const std::string form = lower_case(record_.cells[2]);
    const std::string field = lower_case(record_.cells[3]);
    const std::string symmetry = lower_case(record_.cells[4]);
    const MarketBanner banner{form == "coordinate", field == "pattern",
                              symmetry == "symmetric"        ? 1.
                              : symmetry == "skew-symmetric" ? -1.
                                                             : 0.};
    const bool is_real = field == "real" || field == "double" || field.ends_with("integer");
    if (lower_case(record_.cells[1]) != "matrix" || (banner.mirror == 0 && symmetry != "general") ||
        !(banner.is_sparse ? is_real || banner.is_pattern : is_real && form == "array")) {
      throw InputError(text("line 1 declares ", cited(text(form, " ", field, " ", symmetry)),
                            ", but only real Matrix Market matrices can be read"));
    }
    return banner;
  }

  bool advance() {
    while (reader_.release(), reader_.next(record_)) {
      if (record_.line % kLinesPerCheck == 0) check_interrupt();
      if (!record_.is_comment && !record_.cells[0].starts_with('%')) return true;
    }
    return false;
  }

  /// Moves to the next line, which must hold `count` numbers.
  void expect(std::size_t count) {
    if (!advance())
      throw InputError("the file is cut short: it has fewer entries than it declares");
    if (record_.cells.size() == count) return;
    refuse(text("has ", record_.cells.size(), " values, but needs ", count));
  }

  [[nodiscard]] double number(std::size_t place) const {
    if (!std::isnan(record_.values[place])) return record_.values[place];
    if (const auto value = parse_number(record_.cells[place])) return *value;
    refuse(text("has ", cited(record_.cells[place]), ", which is not a number"));
  }

  [[nodiscard]] Index whole(std::size_t place, Index least, Index most) const {
    const double value = number(place);
    if (value >= double(least) && value <= double(most) && value == std::floor(value)) {
      return static_cast<Index>(value);
    }
    refuse(text("has ", cited(record_.cells[place]), ", but needs a whole number from ", least,
                " to ", most));
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(text("line ", record_.line, " ", cause));
  }

 private:
  static constexpr int kLinesPerCheck = 1U << 12U;
  RecordReader reader_;
  Record record_;
};

Array read_market_entries(MarketLines& lines, MarketBanner banner, const Shape& shape,
                          Index count) {
  EntryList matrix(shape, double(count) * (banner.mirror != 0 ? 2 : 1));
  for (Index i = 0; i < count; ++i) {
    lines.expect(banner.is_pattern ? 2 : 3);
    const Index row = lines.whole(0, 1, shape[0]) - 1;
    const Index col = lines.whole(1, 1, shape[1]) - 1;
    const double value = banner.is_pattern ? 1 : lines.number(2);
    matrix.add(row, col, value);
    if (banner.mirror != 0 && row != col) matrix.add(col, row, banner.mirror * value);
  }
  return matrix.take();
}

Array read_market_array(MarketLines& lines, MarketBanner banner, const Shape& shape) {
  Array matrix = allocate_array(shape, false);
  double* const values = std::get<Matrix>(matrix.values).setZero().data();
  for (Index col = 0; col < shape[1] && shape[0] > 0; ++col) {
    const Index first = banner.mirror == 0 ? 0 : banner.mirror > 0 ? col : col + 1;
    for (Index row = first; row < shape[0]; ++row) {
      lines.expect(1);
      const double value = values[row * shape[1] + col] = lines.number(0);
      if (banner.mirror != 0) values[col * shape[1] + row] = banner.mirror * value;
    }
  }
  return matrix;
}

}  // namespace

bool starts_like_matrix_market(std::string_view start) {
  constexpr std::string_view kBanner = "%%matrixmarket";
  return lower_case(start.substr(0, kBanner.size())) == kBanner;
}

Array read_matrix_market(std::string_view content) {
  constexpr Index kLargest = std::numeric_limits<int>::max() - 1;
  MarketLines lines(content);
  const MarketBanner banner = lines.banner();
  lines.expect(banner.is_sparse ? 3 : 2);
  const Shape shape = {lines.whole(0, 0, kLargest), lines.whole(1, 0, kLargest)};
  if (banner.mirror != 0 && shape[0] != shape[1]) lines.refuse("must give a square size");
  const Index count = banner.is_sparse ? lines.whole(2, 0, kLargest) : shape[0] * shape[1];
  if (count > std::ssize(content)) {
    lines.refuse(text("declares ", count, " entries, but the file is cut short of them"));
  }
  Array matrix = banner.is_sparse ? read_market_entries(lines, banner, shape, count)
                                  : read_market_array(lines, banner, shape);
  if (lines.advance()) lines.refuse("holds more entries than the file declares");
  return matrix;
}

}  // namespace lnrsi::io
