#include "cluster/exemplars.hpp"

#include <algorithm>

#include "base/groups.hpp"
#include "base/job.hpp"

namespace lnrsi {
namespace {

constexpr Index kMostExemplars = 20000;
constexpr Index kLeastExemplarsPerGroup = 200;
/// A query this much nearer to one exemplar than to the farthest neighbour is that exemplar.
constexpr float kCoincident = 1e-4F;
constexpr Index kVoteBlock = 1024;

}  // namespace

Model pick_exemplars(const ConstRef<float>& points, const Labels& labels) {
  std::vector<Index> rows;
  for (const auto& members : group_members(labels)) {
    const Index size = std::ssize(members);
    const Index share = std::max(kLeastExemplarsPerGroup, size * kMostExemplars / points.rows());
    const Index count = std::min(size, share);
    for (Index i = 0; i < count; ++i) rows.push_back(members[i * size / count]);
  }
  Model model{.exemplars = Points(points).copy<float>(rows)};
  for (const Index row : rows) model.labels.push_back(labels[row]);
  return model;
}

Labels label_by_exemplars(const Model& model, const ConstRef<float>& queries,
                          const LocalOptions& options) {
  const int count = static_cast<int>(std::min<Index>(options.neighbours, model.exemplars.rows()));
  const Neighbours near =
      NeighbourIndex(model.exemplars, options.metric, 0).of_queries(queries, count);
  const MatrixF weights = represent_locally(queries, model.exemplars, near, options).weights;
  Labels labels(queries.rows());
  parallel_each(queries.rows(), kVoteBlock, [&](Index i) {
    const auto label_of = [&](Index j) { return model.labels[near.indices(i, j)]; };
    labels[i] = label_of(0);
    if (near.distances(i, 0) <= kCoincident * near.distances(i, count - 1)) return;
    float most = 0;
    for (Index j = 0; j < count; ++j) {
      float votes = 0;
      for (Index l = j; l < count; ++l) votes += label_of(l) == label_of(j) ? weights(i, l) : 0;
      if (votes > most) labels[i] = label_of(j);
      most = std::max(most, votes);
    }
  });
  return labels;
}

}  // namespace lnrsi
