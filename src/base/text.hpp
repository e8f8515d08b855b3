#pragma once

#include <sstream>
#include <string>

namespace lnrsi {

/// Joins the pieces of a message, as a stream would print them.
template <typename... Pieces>
[[nodiscard]] std::string text(const Pieces&... pieces) {
  std::ostringstream joined;
  (joined << ... << pieces);
  return joined.str();
}

}  // namespace lnrsi
