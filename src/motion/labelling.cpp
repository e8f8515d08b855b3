#include "motion/labelling.hpp"

#include "base/job.hpp"

namespace lnrsi {
namespace {

constexpr Index kPlacedTracksPerTask = 512;

}  // namespace

void label_every_track(const Tracks& tracks, const TrackPlan& plan,
                       const TrackNeighbours& neighbours, const RigidGroups& rigid,
                       const Labels& sampled, const MatrixF& embedding, Grouping& result) {
  const Stage stage("assign", result.summary);
  const Index n = tracks.count();
  result.labels.assign(n, kRejected);
  result.outlier_scores.setZero(n);
  result.confidence.setZero(n);
  result.embedding.setZero(n, embedding.cols());
  // The errors of sound tracks spread twice as far when they rest on one measurement.
  const float spread = 1 + 1 / (plan.freedom() * plan.freedom());
  const RigidGroups::Placement own = rigid.place_own(sampled);
  for (Index i = 0; i < std::ssize(plan.sample); ++i) {
    result.labels[plan.sample[i]] = sampled[i];
    result.outlier_scores[plan.sample[i]] = own.strain[i] / spread;
    result.confidence[plan.sample[i]] = own.shares(sampled[i], i);
    result.embedding.row(plan.sample[i]) = embedding.row(i);
  }
  std::vector<Index> rest = tracks.distinct();
  std::erase_if(rest, [&](Index track) { return result.labels[track] != kRejected; });
  parallel_blocks(std::ssize(rest), kPlacedTracksPerTask, [&](Index first, Index count) {
    const std::vector<Index> block(rest.begin() + first, rest.begin() + first + count);
    const RowMatrix<int> nearest = neighbours.of(block);
    const RigidGroups::Placement placed =
        rigid.place(tracks.table(block, plan.key_frames), nearest, sampled);
    for (Index i = 0; i < count; ++i) {
      if (nearest(i, 0) < 0) continue;
      result.labels[block[i]] = placed.labels[i];
      result.outlier_scores[block[i]] = placed.strain[i] / spread;
      result.confidence[block[i]] = placed.shares(placed.labels[i], i);
      result.embedding.row(block[i]) = embedding.row(nearest(i, 0));
    }
  });
  for (Index track = 0; track < n; ++track) {
    result.labels[track] = result.labels[tracks.twin(track)];
    result.outlier_scores[track] = result.outlier_scores[tracks.twin(track)];
    result.confidence[track] = result.confidence[tracks.twin(track)];
    result.embedding.row(track) = result.embedding.row(tracks.twin(track));
  }
}

}  // namespace lnrsi
