#pragma once

#include <optional>
#include <vector>

#include "features/row_keys.hpp"
#include "lnrsi/cluster.hpp"

// Which rows the default method plans on.
namespace lnrsi {

inline constexpr Index kSamplePoints = 2500;
inline constexpr Index kSamplePointsPerGroup = 50;
/// Up to this many points, taking them all costs no more than a sample and then all of them.
inline constexpr Index kMostWholePoints = 4096;

/// How many distinct points the candidates are tried on.
[[nodiscard]] Index sample_size(const ClusterOptions& options, std::optional<int> k);

/// How many of the rows with the lowest keys fit_plan() may use, given how many entries each has.
[[nodiscard]] Index rows_for_plan(Index n, Index entries, const ClusterOptions& options);
/// If most rows are copies, and one is far commoner than the rest, the copies of that one. There
/// are `distinct` different rows among n, of which these are the keys of some or all.
[[nodiscard]] std::vector<Index> commonest_rows(const Keys& keys, Index distinct, Index n);
/// The known rows that join the sample, by ascending key.
[[nodiscard]] std::vector<Index> known_rows_for_plan(const Keys& keys, const Labels& known);

}  // namespace lnrsi
