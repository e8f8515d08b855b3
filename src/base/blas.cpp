#include "base/blas.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <string_view>

#include <omp.h>

#include "lnrsi/execution.hpp"

extern "C" {
char* openblas_get_config();
int openblas_get_parallel();
int openblas_get_num_threads();
void openblas_set_num_threads(int);
}

namespace lnrsi {
namespace {

constexpr int kPthreadFlavour = 1;
/// OpenBLAS has two buffers for each thread that it was built for, and at least this many.
constexpr long kLeastBlasBuffers = 50;

std::mutex blas_mutex;
int blas_users = 0;
int process_blas_threads = 1;

}  // namespace

SerialBlas::SerialBlas() : openmp_threads_(omp_get_max_threads()) {
  omp_set_num_threads(1);
  if (openblas_get_parallel() != kPthreadFlavour) return;
  const std::scoped_lock lock(blas_mutex);
  if (blas_users++ > 0) return;
  process_blas_threads = openblas_get_num_threads();
  openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  omp_set_num_threads(openmp_threads_);
  if (openblas_get_parallel() != kPthreadFlavour) return;
  const std::scoped_lock lock(blas_mutex);
  if (--blas_users == 0) openblas_set_num_threads(process_blas_threads);
}

std::string blas_description() {
  static const std::string description = openblas_get_config();  // It rewrites a shared buffer.
  return description;
}

int most_blas_callers() {
  constexpr std::string_view kKey = "MAX_THREADS=";
  const std::string description = blas_description();
  const std::size_t at = description.find(kKey);
  const long built_for =
      at == std::string::npos ? 0 : std::strtol(&description[at + kKey.size()], nullptr, 10);
  return static_cast<int>(std::max(kLeastBlasBuffers, 2 * built_for));
}

}  // namespace lnrsi
