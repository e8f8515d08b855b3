#pragma once

#include <string_view>

#include "graphs/method.hpp"

namespace lnrsi {

/// The method with one of the names in method_names(). Any other throws InputError with the
/// choices.
[[nodiscard]] Method find_method(std::string_view name);

}  // namespace lnrsi
