#include "cluster/sampling.hpp"

#include <algorithm>
#include <map>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "cluster/options.hpp"

namespace lnrsi {
namespace {

/// Rows pile up if the commonest has this many times the mean number of copies.
constexpr Index kUnevenCopies = 3;
constexpr Index kLeastPiledRows = 12;
constexpr Index kMostKnownInSample = 2000;
/// Principal directions are fitted on up to this many rows, with this many entries in all.
constexpr Index kMostFittedRows = 100000;
constexpr Index kMostFittedEntries = 25000000;

}  // namespace

Index sample_size(const ClusterOptions& options, std::optional<int> k) {
  if (!options.like.empty()) return std::max<Index>(kSamplePoints, options.like[0].sample);
  return std::max({kSamplePoints, kSamplePointsPerGroup * k.value_or(1),
                   2 * Index{options.parameters.neighbours.value_or(0)}});
}

Index rows_for_plan(Index n, Index entries, const ClusterOptions& options) {
  const Index sample = std::max(kMostWholePoints, sample_size(options, checked_k(options, n)));
  return std::max(sample, std::min(kMostFittedRows, kMostFittedEntries / entries));
}

std::vector<Index> commonest_rows(const Keys& keys, Index distinct, Index n) {
  if (distinct < kLeastPiledRows || 2 * distinct > n) return {};
  std::map<std::uint64_t, std::vector<Index>> copies;
  for (Index i = 0; i < std::ssize(keys); ++i) copies[keys[i]].push_back(i);
  auto& rows = std::ranges::max_element(copies, {}, [](const auto& one) {
                 return one.second.size();
               })->second;
  return std::ssize(rows) * distinct >= kUnevenCopies * n ? std::move(rows) : std::vector<Index>();
}

std::vector<Index> known_rows_for_plan(const Keys& keys, const Labels& known) {
  std::vector<Index> rows;
  for (Index i = 0; i < std::min(std::ssize(known), std::ssize(keys)); ++i) {
    if (known[i] != kRejected) rows.push_back(i);
  }
  std::ranges::stable_sort(rows, {}, [&](Index row) { return keys[row]; });
  // Every group is among them, however many labels the others have.
  const Index each =
      pieces_for(kMostKnownInSample, std::max<Index>(1, std::ssize(labels_in_use(known))));
  std::map<int, Index> taken;
  std::erase_if(rows, [&](Index row) { return ++taken[known[row]] > each; });
  return rows;
}

}  // namespace lnrsi
