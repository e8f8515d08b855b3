#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "lnrsi/types.hpp"
#include "refine/rigid_motion.hpp"

namespace lnrsi {

/// The tracks of each group, ascending, for labels numbered from 0 without gaps.
using Members = std::vector<Index>;
[[nodiscard]] std::vector<Members> members_of(const Labels& labels);

/// Judges and improves groupings of one set of tracks, by how rigid each group is and by how
/// often neighbouring tracks agree. Each group is fitted once. Threads may share it.
class RigidGroups {
 public:
  /// The tracks have spread 1. Row i of `neighbours` lists those of track i, and may end in -1.
  RigidGroups(TrackTable tracks, RowMatrix<int> neighbours, int sweeps);

  /// The sum over the members of the logarithm of their residual, as one rigid body.
  [[nodiscard]] double misfit(const Members& members) const;
  /// The same for other tracks, under the members' motion.
  [[nodiscard]] double misfit_under(const Members& members, const Members& others) const;
  /// How much the misfit grows when two groups must share one motion.
  [[nodiscard]] double merge_loss(const Members& a, const Members& b) const;

  /// Lower is better, among groupings with one number of groups.
  [[nodiscard]] double cost(const Labels& labels) const;

  /// Moves tracks to the group that suits them best and refits, at most `rounds` times.
  [[nodiscard]] Labels polished(Labels labels, int rounds) const;

  struct Placement {
    Labels labels;
    /// Each track's root-mean-square error, as a multiple of what is usual in its group.
    VectorF strain;
  };
  /// Places any tracks over the same frames in the groups, given their neighbours among ours.
  [[nodiscard]] Placement place(const TrackTable& tracks, const RowMatrix<int>& neighbours,
                                const Labels& labels) const;
  [[nodiscard]] Placement place_own(const Labels& labels) const {
    return place(tracks_, neighbours_, labels);
  }

 private:
  [[nodiscard]] double normalised_cut(const Labels& labels) const;
  [[nodiscard]] const RigidMotion& motion_of(const Members& members) const;

  TrackTable tracks_;
  RowMatrix<int> neighbours_;
  int sweeps_;
  mutable std::mutex mutex_;
  mutable std::map<Members, RigidMotion> motions_;
};

}  // namespace lnrsi
