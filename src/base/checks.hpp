#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lnrsi/parameters.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

enum class Missing { refused, allowed };

/// Refuses an empty matrix, infinity and (unless allowed) NaN, naming the row and column from 1.
/// Returns whether any entry is NaN.
bool check_points(const Points& points, Missing missing);

/// Refuses a k outside 1 to n.
void check_k(std::optional<int> k, Index n);

/// Refuses any but one label for each of n points, from kRejected up.
void check_labels(const Labels& labels, Index n);

/// Refuses a shape that does not have d pixels, or d / 3 in red, green and blue.
void check_pixels(ImageShape shape, Index d);

/// Refuses any parameter outside its range, for n points with d features.
void check_parameters(const Parameters& parameters, Index n, Index d);

/// `user` completes "the option ... does not apply to".
[[noreturn]] void refuse_option(std::string_view option, std::string_view user);

template <typename Value>
void refuse_given(const std::optional<Value>& value, std::string_view option,
                  std::string_view user) {
  if (value) refuse_option(option, user);
}

/// Refuses any parameter that is set but not among `usable`, which are spelled as the command's
/// options are ("max-iterations").
void check_usable(const Parameters& parameters, const std::vector<std::string>& usable,
                  std::string_view user);

}  // namespace lnrsi
