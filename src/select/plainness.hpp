#pragma once

#include <cstdint>

#include "cuts/nearness.hpp"

namespace lnrsi {

/// Whether each of the pieces is one plain cloud. Any points can be cut into groups, so these are
/// compared with points drawn evenly from a box of each piece's shape: they are plain if neither
/// k groups nor any others part them much better than that.
[[nodiscard]] bool are_plain(const Positions& positions, const Labels& pieces, int k,
                             std::uint64_t seed);

}  // namespace lnrsi
