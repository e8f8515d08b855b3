#pragma once

#include <cstdint>
#include <optional>

#include "cuts/nearness.hpp"

namespace lnrsi {

inline constexpr int kMostCountedLines = 10;

/// For directions that lie in one plane: how many lines they fall on, or 1 if they fill the plane.
/// A graph cannot tell, as a ring's spectrum has gaps of its own.
[[nodiscard]] std::optional<int> count_lines(const Positions& positions, std::uint64_t seed);

}  // namespace lnrsi
