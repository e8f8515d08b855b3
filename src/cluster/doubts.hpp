#pragma once

#include "lnrsi/grouping.hpp"
#include "select/trial.hpp"

namespace lnrsi {

/// How sure each node's label is, from the candidates' support and its neighbours' labels.
[[nodiscard]] VectorF confidence_in(const Labels& labels, const VectorF& support,
                                    const Graph& affinity);

/// Sets the summary's agreement, and warns of every reason to doubt the k groups of these nodes.
void record_doubts(const Labels& labels, const VectorF& confidence, int k, const View& view,
                   const CutGraph& cut, bool may_be_plain, std::uint64_t seed, Summary& summary);

/// The same for groups that go by how often rows occur.
void record_pile_doubts(const VectorF& confidence, int k, const View& view, Summary& summary);

/// Records the numbers of groups that were considered, and any doubt about the first.
void record_counts(const std::vector<GroupCount>& counts, Summary& summary);

}  // namespace lnrsi
