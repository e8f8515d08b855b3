#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lnrsi::io {

/// Replaces control characters, so that a file's text can neither break a line nor drive a
/// terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// A file's own text for a message: printable, in quotes, and shortened if long.
[[nodiscard]] std::string cited(std::string_view text);

/// The first few items, joined by commas, and the number of the others.
[[nodiscard]] std::string listed(const std::vector<std::string>& items);

/// ASCII letters only, whatever the locale.
[[nodiscard]] std::string lower_case(std::string_view text);

/// Each pair of words that differ only in case, spaces or full stops, as "'Yes' and 'yes'". They
/// are never merged, since case can matter, as in the genotypes Aa and aa.
[[nodiscard]] std::vector<std::string> look_alikes(const std::vector<std::string>& words);

/// The shortest digits that give the number. A whole one has no point and no exponent.
[[nodiscard]] std::string spell_number(double value);

/// Decodes text whose file states its encoding, such as "UTF-16LE".
[[nodiscard]] std::string to_utf8(std::string_view bytes, const char* encoding);

}  // namespace lnrsi::io
