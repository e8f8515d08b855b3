#include "io/bytes/words.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <unordered_map>

#include <iconv.h>

#include "lnrsi/types.hpp"

namespace lnrsi::io {

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return shown;
}

std::string cited(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  if (text.size() <= kLongest) return "'" + printable(text) + "'";
  std::size_t end = kLongest;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80)
    --end;  // Keeps UTF-8 characters whole.
  return "'" + printable(text.substr(0, end)) + "...'";
}

std::string listed(const std::vector<std::string>& items) {
  constexpr std::size_t kMostShown = 12;
  std::string list;
  for (std::size_t i = 0; i < std::min(items.size(), kMostShown); ++i) {
    list += (i > 0 ? ", " : "") + items[i];
  }
  if (items.size() > kMostShown) {
    list += " and " + std::to_string(items.size() - kMostShown) + " more";
  }
  return list;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string> look_alikes(const std::vector<std::string>& words) {
  std::vector<std::string> pairs;
  std::unordered_map<std::string, std::string_view> seen;
  for (const std::string& word : words) {
    std::string letters = lower_case(word);
    std::erase_if(letters, [](char c) {
      return std::string_view(" .\u00a0").find(c) != std::string_view::npos;
    });
    if (letters.find_first_not_of("-0123456789") == std::string::npos) continue;
    const auto [first, is_new] = seen.emplace(letters, word);
    if (!is_new) pairs.push_back(cited(first->second) + " and " + cited(word));
  }
  return pairs;
}

std::string spell_number(double value) {
  constexpr double kLongestWhole = 1e18;
  if (value == std::floor(value) && std::abs(value) < kLongestWhole) {
    return std::to_string(static_cast<long long>(value));
  }
  std::array<char, 32> digits = {};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

std::string to_utf8(std::string_view bytes, const char* encoding) {
  std::string decoded(bytes.size() / 2 * 3, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = decoded.data();
  std::size_t unread = bytes.size();
  std::size_t room = decoded.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &in, &unread, &out, &room);
    iconv_close(converter);
  }
  if (unread > 0) throw InputError(std::string("the text is not valid ") + encoding);
  decoded.resize(decoded.size() - room);
  return decoded;
}

}  // namespace lnrsi::io
