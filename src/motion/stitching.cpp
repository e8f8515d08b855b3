#include "motion/stitching.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "base/job.hpp"

namespace lnrsi {
namespace {

/// Two chains of groups are one motion if they agree on this share of the tracks that either holds.
constexpr double kLeastAgreement = 0.25;

/// Of the tracks that two stretches have in common: those in both groups, and those in either.
struct Overlap {
  double both = 0;
  double either = 0;

  [[nodiscard]] double agreement() const { return both / std::max(either, 1.0); }
};

/// The groups of one shot, numbered stretch by stretch.
struct Chains {
  std::vector<int> firsts{0};
  std::vector<Index> sizes;
  std::vector<std::map<int, Overlap>> overlaps;
  Labels chain_of;

  void join(int kept, int gone) {
    for (const auto& [other, overlap] : std::exchange(overlaps[gone], {})) {
      overlaps[other].erase(gone);
      if (other == kept) continue;
      Overlap& sum = overlaps[kept][other];
      overlaps[other][kept] = sum = {sum.both + overlap.both, sum.either + overlap.either};
    }
    sizes[kept] += std::exchange(sizes[gone], 0);
    std::ranges::replace(chain_of, gone, kept);
  }
};

void add_overlaps(std::span<const StretchGroups> shot, Index a, Index b, Chains& chains) {
  Matrix counts = Matrix::Zero(chains.firsts[a + 1] - chains.firsts[a],
                               chains.firsts[b + 1] - chains.firsts[b]);
  for (std::size_t i = 0, j = 0; i < shot[a].rows.size(); ++i) {
    while (j < shot[b].rows.size() && shot[b].rows[j] < shot[a].rows[i]) ++j;
    if (j == shot[b].rows.size() || shot[b].rows[j] != shot[a].rows[i]) continue;
    if (std::min(shot[a].labels[i], shot[b].labels[j]) != kRejected)
      ++counts(shot[a].labels[i], shot[b].labels[j]);
  }
  for (int i = 0; i < counts.rows(); ++i) {
    for (int j = 0; j < counts.cols(); ++j) {
      const int one = chains.firsts[a] + i;
      const int other = chains.firsts[b] + j;
      if (one == other || chains.sizes[one] == 0 || chains.sizes[other] == 0) continue;
      chains.overlaps[one][other] = chains.overlaps[other][one] = {
          counts(i, j), counts.row(i).sum() + counts.col(j).sum() - counts(i, j)};
    }
  }
}

Chains separate_groups(std::span<const StretchGroups> shot) {
  Chains chains;
  for (const StretchGroups& stretch : shot) {
    const int first = chains.firsts.back();
    chains.sizes.resize(chains.firsts.emplace_back(first + std::ranges::max(stretch.labels) + 1));
    for (const int label : stretch.labels) {
      if (label != kRejected) ++chains.sizes[first + label];
    }
  }
  chains.overlaps.resize(chains.sizes.size());
  chains.chain_of.resize(chains.sizes.size());
  std::iota(chains.chain_of.begin(), chains.chain_of.end(), 0);
  // A stretch is compared with itself, where no two groups agree, and with the next two.
  for (Index a = 0; a < std::ssize(shot); ++a) {
    for (Index b = a; b < std::min(a + 3, std::ssize(shot)); ++b) add_overlaps(shot, a, b, chains);
  }
  return chains;
}

/// Average linkage.
void join_chains(Chains& chains, std::optional<int> k) {
  for (Index left = std::ranges::count_if(chains.sizes, [](Index size) { return size > 0; });
       left > k.value_or(1); --left) {
    check_interrupt();
    std::pair<int, int> best;
    double most = -1;
    for (int chain = 0; chain < std::ssize(chains.sizes); ++chain) {
      for (const auto& [other, overlap] : chains.overlaps[chain]) {
        if (overlap.agreement() > most) best = {chain, other};
        most = std::max(most, overlap.agreement());
      }
    }
    if (most < (k ? 0 : kLeastAgreement)) return;
    chains.join(best.first, best.second);
  }
}

}  // namespace

std::vector<Labels> stitch_groups(const std::vector<StretchGroups>& stretches,
                                  std::optional<int> k) {
  std::vector<Labels> motions;
  int first_number = 0;
  for (auto first = stretches.begin(); first != stretches.end();) {
    const auto end = std::ranges::upper_bound(stretches, first->shot, {}, &StretchGroups::shot);
    Chains chains = separate_groups({first, end});
    join_chains(chains, k);
    Labels by_size(chains.sizes.size());
    std::iota(by_size.begin(), by_size.end(), 0);
    std::ranges::stable_sort(by_size, {}, [&](int chain) { return -chains.sizes[chain]; });
    Labels numbers(by_size.size());
    for (int rank = 0; const int chain : by_size)
      numbers[chain] = first_number + std::min(rank++, k.value_or(by_size.size()) - 1);
    for (Index s = 0; s < end - first; ++s) {
      Labels& own = motions.emplace_back();
      for (int group = chains.firsts[s]; group < chains.firsts[s + 1]; ++group)
        own.push_back(numbers[chains.chain_of[group]]);
    }
    if (!k) first_number += static_cast<int>(by_size.size());
    first = end;
  }
  return motions;
}

}  // namespace lnrsi
