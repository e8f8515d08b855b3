#include "base/repeated_blocks.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/job.hpp"

namespace lnrsi {
namespace {

/// One thread's blocks, on a line of the cache to themselves.
struct alignas(64) BlockShare {
  std::atomic<std::ptrdiff_t> next = 0;
  std::ptrdiff_t end = 0;
};

}  // namespace

void repeated_blocks(std::ptrdiff_t total, std::ptrdiff_t size,
                     const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& task) {
  const std::ptrdiff_t blocks = pieces_for(total, size);
  const auto threads = std::min<std::ptrdiff_t>(blocks, thread_count());
  std::vector<BlockShare> shares(threads);
  for (std::ptrdiff_t i = 0; i < threads; ++i) {
    shares[i].next = i * blocks / threads;
    shares[i].end = (i + 1) * blocks / threads;
  }
  parallel_for(threads, [&](std::ptrdiff_t own) {
    for (std::ptrdiff_t turn = 0; turn < threads; ++turn) {
      BlockShare& share = shares[(own + turn) % threads];
      for (std::ptrdiff_t block = share.next++; block < share.end; block = share.next++) {
        check_interrupt();
        task(block * size, std::min(size, total - block * size));
      }
    }
  });
}

}  // namespace lnrsi
