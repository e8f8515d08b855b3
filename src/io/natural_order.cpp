#include "io/natural_order.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "io/bytes/words.hpp"

namespace lnrsi::io {
namespace {

/// Each number of a name, with the text before it. That text ends in 0, so that numbers sort among
/// other characters as digits do.
using NaturalKey = std::vector<std::pair<std::string, long double>>;

std::size_t end_of_digits(const std::string& name, std::size_t from) {
  return std::min(name.find_first_not_of("0123456789", from), name.size());
}

/// The end of the number that starts at `start`, with any fraction and an exponent such as e-05.
/// Numbers in a chain, as in 2024.1.15, have no fractions.
std::size_t end_of_real(const std::string& name, std::size_t start) {
  const auto after = [&](std::size_t at, std::string_view sign) {
    const bool has_sign = std::string_view(name).substr(at).starts_with(sign);
    const std::size_t end = has_sign ? end_of_digits(name, at + sign.size()) : at;
    return end > at + sign.size() ? end : at;
  };
  const std::size_t whole = end_of_digits(name, start);
  const std::size_t fraction = after(whole, ".");
  const bool follows_chain =
      start >= 2 && name[start - 1] == '.' && end_of_digits(name, start - 2) > start - 2;
  if (follows_chain || after(fraction, ".") > fraction) return whole;
  const std::size_t exponent = std::max(after(fraction, "e-"), after(fraction, "e+"));
  return exponent == fraction + std::string_view("e-05").size() ? exponent : fraction;
}

NaturalKey natural_key(const std::filesystem::path& path, bool has_reals) {
  std::string name = lower_case(path.native());
  std::ranges::replace(name, '/', '\1');
  NaturalKey key;
  for (std::size_t at = 0; at < name.size();) {
    std::size_t start = std::min(name.find_first_of("0123456789", at), name.size());
    const std::size_t end = has_reals ? end_of_real(name, start) : end_of_digits(name, start);
    // After a letter or a digit, a minus only joins two parts of the name.
    if (start > at && name[start - 1] == '-' &&
        (start == 1 || std::string_view("\1_=").find(name[start - 2]) != std::string_view::npos)) {
      --start;
    }
    auto& [before, value] = key.emplace_back(name.substr(at, start - at), 0);
    if (end > start) before += '0';
    std::from_chars(name.data() + start, name.data() + end, value);
    at = end;
  }
  return key;
}

}  // namespace

void sort_naturally(std::vector<std::filesystem::path>& paths) {
  std::vector<std::pair<NaturalKey, std::filesystem::path>> keyed(paths.size());
  for (const bool has_reals : {true, false}) {
    for (std::size_t i = 0; i < paths.size(); ++i) {
      keyed[i] = {natural_key(paths[i], has_reals), paths[i]};
    }
    std::ranges::sort(keyed);
    // If both 3.1 and 3.10 occur, the point only parts two whole numbers.
    const auto collide = [](const auto& a, const auto& b) {
      return a.first == b.first && natural_key(a.second, false) != natural_key(b.second, false);
    };
    if (std::ranges::adjacent_find(keyed, collide) == keyed.end()) break;
  }
  for (std::size_t i = 0; i < paths.size(); ++i) paths[i] = std::move(keyed[i].second);
}

}  // namespace lnrsi::io
