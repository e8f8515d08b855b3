#pragma once

#include <string>

namespace lnrsi {

/// The cores that this process may use, after its affinity mask and any container quota.
[[nodiscard]] int usable_cores();

/// The bytes that this process may use, after container and address-space limits.
[[nodiscard]] double usable_memory();

/// A size for messages, such as "1.5 GB". Units are powers of 1024, as in --memory.
[[nodiscard]] std::string describe_bytes(double bytes);

}  // namespace lnrsi
