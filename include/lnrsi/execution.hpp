#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace lnrsi {

/// The resources that a call may use. The thread count never changes a result.
struct Execution {
  /// 0 takes every core that the process may use.
  int threads = 0;
  /// Bytes. 0 takes what the process may use, container limits included.
  std::size_t memory = 0;
  /// Told each stage and the share of it that is done, on the calling thread.
  std::function<void(std::string_view stage, double done)> progress;
  /// Asked several times a second, on the calling thread. True makes the call throw Interrupted.
  std::function<bool()> interrupted;
};

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

/// The release number, such as "0.1.0".
[[nodiscard]] std::string version();
/// The OpenBLAS build and kernel in use. A generic kernel is several times slower.
[[nodiscard]] std::string blas_description();

}  // namespace lnrsi
