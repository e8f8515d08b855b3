#include "io/columns/dates.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <string>
#include <vector>

#include "io/bytes/words.hpp"

namespace lnrsi::io {
namespace {

struct Span {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  [[nodiscard]] bool holds(const Span& other) const {
    return other.low >= low && other.high <= high;
  }
};

constexpr Span kYears{1000, 2200};
/// The years 1990 to 2040: in days since 1900 as spreadsheets count, as 19900101, and in Unix time.
constexpr Span kRecentDays{32'874, 51'136};
constexpr Span kRecentDigits{19'900'101, 20'400'101};
constexpr Span kRecentSeconds{631'152'000, 2'208'988'800};
constexpr double kDaysOfADecade = 3653;

/// "orderDate", "Order Date" and "order_date2" all have the words order and date.
std::vector<std::string> words_of_heading(std::string_view name) {
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool is_upper = name[i] >= 'A' && name[i] <= 'Z';
    const bool is_letter =
        is_upper || (name[i] >= 'a' && name[i] <= 'z') || static_cast<unsigned char>(name[i]) > 127;
    if (!is_letter || (is_upper && i > 0 && name[i - 1] >= 'a')) words.emplace_back();
    if (is_letter) words.back() += lower_case(name.substr(i, 1));
  }
  std::erase(words, "");
  return words;
}

bool is_recent_moment(Span values) {
  for (int unit = 0; unit < 4; ++unit, values = {values.low / 1000, values.high / 1000}) {
    if (kRecentSeconds.holds(values)) return true;
  }
  return false;
}

}  // namespace

bool is_written_date(std::string_view word) {
  const std::string_view date = word.substr(0, word.find_first_of("T "));
  const std::size_t first = date.find_first_not_of("0123456789");
  return first > 0 && first != std::string_view::npos &&
         date.size() >= std::string_view("1/1/24").size() &&
         std::string_view("-/.").find(date[first]) != std::string_view::npos &&
         std::ranges::count(date, date[first]) == 2 && date.back() >= '0' && date.back() <= '9';
}

DateLikeness date_likeness(std::string_view name, const Points& cells, Index slot) {
  const std::vector<std::string> words = words_of_heading(name);
  const auto says = [&](std::initializer_list<std::string_view> any) {
    return std::ranges::find_first_of(words, any) != words.end();
  };
  const bool says_year =
      says({"year", "yr", "jahr", "année", "annee", "año", "ano", "anno", "vintage"});
  const bool says_date = says(
      {"date", "dates", "datetime", "timestamp", "dob", "birthdate", "birthday", "datum", "fecha"});
  const bool hints =
      says({"day", "time", "month", "week", "when", "at", "on", "since", "until", "start", "end",
            "due", "born", "visit", "ts"}) ||
      (!words.empty() && words.back().ends_with("ed") && !words.back().ends_with("eed"));
  const bool is_headed = says_year || says_date || hints;
  Span values;
  bool are_whole = true;
  for (Index row = 0; row < cells.rows(); ++row) {
    const double value = cells(row, slot);
    if (std::isnan(value)) continue;
    values = {std::min(values.low, value), std::max(values.high, value)};
    are_whole &= value == std::floor(value);
    if (!is_headed && !(are_whole && kRecentDays.holds(values))) return DateLikeness::none;
  }
  if (values.low > values.high) return DateLikeness::none;
  const bool are_recent = kRecentDays.holds(values) || is_recent_moment(values) ||
                          (are_whole && kRecentDigits.holds(values));
  if (says_date && values.high > kYears.low && values.low > 0) return DateLikeness::stated;
  if ((says_year && kYears.holds(values)) || (hints && are_recent)) return DateLikeness::likely;
  if (!are_whole || !kRecentDays.holds(values)) return DateLikeness::none;
  // Few measurements stay within a tenth of their size, and all in this range.
  return values.high - values.low <= kDaysOfADecade ? DateLikeness::likely : DateLikeness::possible;
}

}  // namespace lnrsi::io
