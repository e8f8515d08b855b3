#pragma once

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

/// How many threads may be inside OpenBLAS at once. Each takes a buffer from a table of fixed size,
/// and more callers than buffers can end the process.
[[nodiscard]] int most_blas_callers();

}  // namespace lnrsi
