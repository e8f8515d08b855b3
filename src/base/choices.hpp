#pragma once

#include <string>
#include <string_view>
#include <vector>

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

template <typename Table>
[[nodiscard]] std::vector<std::string> names_of(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

/// The row of a table whose `name` is the given one.
template <typename Table>
[[nodiscard]] const auto& named_row(const Table& table, std::string_view option,
                                    std::string_view given) {
  return table[parse_choice<std::size_t>(option, given, names_of(table))];
}

}  // namespace lnrsi
