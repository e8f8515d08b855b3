#pragma once

#include <cstddef>

namespace lnrsi {

/// Keeps BLAS on one thread. OpenBLAS's OpenMP flavour follows this thread's own OpenMP setting;
/// its pthread flavour has one setting for the process, which the last job to end restores.
class SerialBlas {
 public:
  SerialBlas();
  ~SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;

 private:
  int openmp_threads_;
};

/// The address space of the buffer that OpenBLAS takes for each thread inside it, and for each
/// OpenMP thread when it is loaded. If it cannot map one, it tries again for ever.
inline constexpr std::size_t kBlasBufferBytes = (128U << 20U) + (1U << 16U);

/// How many of the `wanted` threads may be inside OpenBLAS at once. Its table of buffers has a
/// fixed size. Under `ulimit -v` their buffers are mapped now; InputError tells that none fits.
[[nodiscard]] int admit_blas_callers(int wanted);

}  // namespace lnrsi
