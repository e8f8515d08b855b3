#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// The enumerator that `given` names, from `names` in the enumeration's order. The refusal lists
/// them after `others`, the words that the caller has dealt with.
template <typename Choice, typename Names>
[[nodiscard]] Choice parse_choice(std::string_view option, std::string_view given,
                                  const Names& names, std::string others = {}) {
  for (int position = 0; const std::string_view name : names) {
    if (given == name) return static_cast<Choice>(position);
    others += text(others.empty() ? "" : ", ", name);
    ++position;
  }
  throw InputError(text(option, " is '", given, "', but must be one of ", others));
}

}  // namespace lnrsi
