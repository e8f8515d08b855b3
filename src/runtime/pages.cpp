#include "runtime/pages.hpp"

#include <memory>

#include <sys/mman.h>

namespace lnrsi {

void advise_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = 2 << 20;
  if (bytes < 2 * kHugePage || !std::align(kHugePage, kHugePage, block, bytes)) return;
  madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace lnrsi
