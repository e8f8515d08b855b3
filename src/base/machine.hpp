#pragma once

#include <string>

namespace lnrsi {

/// The cores that this process may use, after its affinity mask and any container quota.
[[nodiscard]] int usable_cores();

/// The bytes that this process may use, after container limits.
[[nodiscard]] double usable_memory();

/// What this process holds now, in bytes.
struct MemoryUse {
  double resident = 0;  ///< Without the pages of files, which the system can drop.
  double mapped = 0;    ///< All of its address space.
};
[[nodiscard]] MemoryUse memory_use();

/// The bytes that it may still map under `ulimit -v`, or infinity.
[[nodiscard]] double address_space_left();

/// A size for messages, such as "1.5 GB". Units are powers of 1024, as in --memory.
[[nodiscard]] std::string describe_bytes(double bytes);

}  // namespace lnrsi
