#include "base/pages.hpp"

#include <cstdint>

#include <sys/mman.h>
#include <unistd.h>

namespace lnrsi {

void advise_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kLeastAdvisedBytes = 4U << 20U;
  if (bytes < kLeastAdvisedBytes) return;
  // Advice on only a part would split the block's mapping, which realloc could then not move.
  const std::size_t before = reinterpret_cast<std::uintptr_t>(block) % sysconf(_SC_PAGESIZE);
  madvise(static_cast<char*>(block) - before, before + bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace lnrsi
