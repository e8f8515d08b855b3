#include <algorithm>

#include "base/groups.hpp"
#include "lnrsi/io.hpp"

namespace lnrsi {

void RunRecord::count_groups(const Labels& labels) {
  groups = labels_in_use(labels);
  k = static_cast<int>(groups.size());
  group_sizes = lnrsi::group_sizes(places_among(labels, groups), *k);
  rejected = std::ranges::count(labels, kRejected);
}

}  // namespace lnrsi
