#include "cluster/ending.hpp"

#include <algorithm>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {

void conclude(Grouping& result, const Ending& ending) {
  Labels& labels = result.labels;
  const std::vector<Index> sizes = group_sizes(labels, std::max(1, count_groups(labels)));
  const int largest = static_cast<int>(std::ranges::max_element(sizes) - sizes.begin());
  const float past_all = std::max(result.outlier_scores.maxCoeff(), ending.outlier_limit) + 1;
  Index isolated = 0;
  Index outliers = 0;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    if (labels[i] == kRejected) {
      ++isolated;
      labels[i] = largest;
      result.outlier_scores[i] = past_all;
      result.confidence[i] = 0;
    }
    if (ending.reject_outliers && result.outlier_scores[i] > ending.outlier_limit) {
      ++outliers;
      labels[i] = kRejected;
      result.confidence[i] = 0;
    }
  }
  Summary& summary = result.summary;
  if (isolated > 0) {
    summary.warn(
        WarningKind::groups,
        text(isolated, isolated == 1 ? " isolated point" : " isolated points",
             ", linked to no other, ",
             ending.reject_outliers ? "got -1" : "joined the largest group; try --outliers"));
  }
  if (ending.reject_outliers) summary.notes.push_back(text("outliers rejected: ", outliers));
  Labels renumbered = renumber(labels);
  result.k = count_groups(renumbered);
  labels = ending.numbers.empty() ? std::move(renumbered)
                                  : relabelled(std::move(labels), ending.numbers);
  if (ending.k > result.k) {
    summary.warn(WarningKind::groups,
                 text("only ", result.k, result.k == 1 ? " group was" : " groups were",
                      " found, not ", *ending.k, ": too few points differ; try a smaller -k"));
  }
}

VectorF staying_shares(const Graph& affinity, const Labels& labels) {
  VectorF shares(affinity.rows());
  parallel_each(affinity.rows(), kGraphBlock, [&](Index i) {
    double degree = 0;
    double staying = 0;
    for (Graph::InnerIterator edge(affinity, i); edge; ++edge) {
      degree += edge.value();
      staying += labels[edge.index()] == labels[i] ? edge.value() : 0;
    }
    shares[i] = degree > 0 ? static_cast<float>(staying / degree) : 1;
  });
  return shares;
}

}  // namespace lnrsi
