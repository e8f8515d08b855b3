#pragma once

#include "lnrsi/io.hpp"

namespace lnrsi::io {

/// Makes NaN of a usual code for a missing entry, such as -999, where it lies far from the other
/// values of most of the columns that hold it. A note names each such code, and they are returned.
std::vector<double> mark_sentinels(Dataset& dense);

}  // namespace lnrsi::io
