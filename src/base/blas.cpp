#include "base/blas.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <vector>

#include <omp.h>

#include "base/machine.hpp"
#include "base/text.hpp"
#include "lnrsi/execution.hpp"
#include "lnrsi/types.hpp"

extern "C" {
char* openblas_get_config();
int openblas_get_parallel();
int openblas_get_num_threads();
void openblas_set_num_threads(int);
[[gnu::weak]] void* blas_memory_alloc(int);
[[gnu::weak]] void blas_memory_free(void*);
}

namespace lnrsi {
namespace {

constexpr int kPthreadFlavour = 1;
/// OpenBLAS has two buffers for each thread that it was built for, and at least this many.
constexpr long kLeastBlasBuffers = 50;

std::mutex blas_mutex;
int blas_users = 0;
int process_blas_threads = 1;

int most_blas_callers() {
  constexpr std::string_view kKey = "MAX_THREADS=";
  const std::string description = blas_description();
  const std::size_t at = description.find(kKey);
  const long built_for =
      at == std::string::npos ? 0 : std::strtol(&description[at + kKey.size()], nullptr, 10);
  return static_cast<int>(std::max(kLeastBlasBuffers, 2 * built_for));
}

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

int admit_blas_callers(int wanted) {
  wanted = std::min(wanted, most_blas_callers());
  const double room = address_space_left();
  if (std::isinf(room) || !blas_memory_alloc || !blas_memory_free) return wanted;
  constexpr double kStackAndHeap = 72U << 20U;
  constexpr double kShareOfThreads =
      0.25;  // The data needs the rest more than the job needs speed.
  const std::scoped_lock lock(blas_mutex);
  static int mapped = 0;
  if (mapped == 0 && room < kBlasBufferBytes) {
    throw InputError(text("OpenBLAS needs ", describe_bytes(kBlasBufferBytes),
                          " of address space, but ulimit leaves ", describe_bytes(room),
                          "; raise that limit"));
  }
  const double more = kShareOfThreads * room / (kBlasBufferBytes + kStackAndHeap);
  const int count = static_cast<int>(std::min<double>(wanted, std::max(mapped, 1) + more));
  // A freed buffer stays mapped, for the next caller.
  std::vector<void*> buffers(count > mapped ? count : 0);
  for (void*& buffer : buffers) buffer = blas_memory_alloc(0);
  for (void* const buffer : buffers) blas_memory_free(buffer);
  mapped = std::max(mapped, count);
  return count;
}

}  // namespace lnrsi
