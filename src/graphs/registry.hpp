#pragma once

#include <string_view>

#include "graphs/method.hpp"

namespace lnrsi {

/// One row of the table of methods, which is the only statement of who takes which option.
struct MethodSpec {
  std::string_view name;
  Method learn;
  /// The options that it can take, as the command spells them, with a space between them.
  std::string_view options;
  /// Refuses an option that the others which were given leave without meaning.
  void (*check_together)(const Parameters& given) = nullptr;
};

/// The method with one of the names in method_names(). Any other throws InputError with the
/// choices.
[[nodiscard]] const MethodSpec& find_method(std::string_view name);

/// Whether the parameters ask for the default form of LNRSI, over each point's neighbours.
[[nodiscard]] bool is_local_lnrsi(std::string_view method, const Parameters& given);

}  // namespace lnrsi
