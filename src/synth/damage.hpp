#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/random.hpp"
#include "lnrsi/synth.hpp"

namespace lnrsi {

/// Refuses a value outside [least, most], NaN included.
void check_between(std::string_view name, double value, double least, double most);
/// Refuses a negative or non-finite size.
void check_size(std::string_view name, double value);
void check_damage(const Damage& damage, Index features);

/// A random share of the rows 0 to n - 1, rounded to the nearest count, ascending.
[[nodiscard]] std::vector<Index> share_of_rows(Index n, double share, Random& random);

/// Runs task(row, generator) for each row in parallel, with generators seeded from `random`.
void for_each_random_row(Index rows, Random& random,
                         const std::function<void(Index, Random&)>& task);

/// Applies damage that has been checked.
void apply_damage(Synthetic& data, const Damage& damage, Random& random);

}  // namespace lnrsi
