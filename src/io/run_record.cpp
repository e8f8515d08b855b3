#include <algorithm>

#include "base/groups.hpp"
#include "lnrsi/io.hpp"

namespace lnrsi {

void RunRecord::count_groups(const Labels& labels) {
  k = labels.empty() ? 0 : lnrsi::count_groups(labels);
  group_sizes = lnrsi::group_sizes(labels, *k);
  rejected = std::ranges::count(labels, kRejected);
}

}  // namespace lnrsi
