#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "lnrsi/parameters.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

enum class Missing { refused, allowed };

/// Refuses an empty matrix, infinity and (unless allowed) NaN, naming the row and column from 1.
/// Returns whether any entry is NaN.
bool check_points(const Points& points, Missing missing);

/// Refuses a k outside 1 to n.
void check_k(std::optional<int> k, Index n);

/// Refuses a shape that does not have d pixels, or d / 3 in red, green and blue.
void check_pixels(ImageShape shape, Index d);

/// Refuses any parameter outside its range, for n points with d features.
void check_parameters(const Parameters& parameters, Index n, Index d);

/// Refuses any parameter that is set but not among `usable`, which are spelled as the command's
/// options are ("max-iterations"). `user` completes "... does not apply to".
void check_usable(const Parameters& parameters, std::initializer_list<std::string_view> usable,
                  std::string_view user);

}  // namespace lnrsi
