#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "lnrsi/types.hpp"
#include "motion/rigid/coherence.hpp"
#include "motion/rigid/rigid_motion.hpp"

namespace lnrsi {

/// Polishing and exchanging seldom change anything after this many rounds.
inline constexpr int kMendingRounds = 3;

/// The labels with `block` as a group of its own, renumbered.
[[nodiscard]] Labels set_apart(Labels labels, const Members& block);

/// Judges and improves groupings of one set of tracks, by how rigid each group is and by how
/// coherent the whole is. Each group is fitted once. Threads may share it.
class RigidGroups {
 public:
  RigidGroups(Coherence scene, const RigidFit& fit);

  /// The sum over the members of the logarithm of their residual, as one rigid body.
  [[nodiscard]] double misfit(const Members& members) const;
  /// The same for other tracks, under the members' motion.
  [[nodiscard]] double misfit_under(const Members& members, const Members& others) const;
  /// How much the misfit grows when two groups must share one motion.
  [[nodiscard]] double merge_loss(const Members& a, const Members& b) const;

  /// Lower is better, among groupings with one number of groups.
  [[nodiscard]] double cost(const Labels& labels) const;

  /// For each block, about what cost() would become if it were a further group. It fits only the
  /// blocks themselves.
  [[nodiscard]] std::vector<double> costs_apart(const Labels& labels,
                                                const std::vector<Members>& blocks) const;

  /// Moves tracks to the group that suits them best and refits, at most `rounds` times.
  [[nodiscard]] Labels polished(Labels labels, int rounds = kMendingRounds) const;

  struct Placement {
    Labels labels;
    /// Each track's root-mean-square error, as a multiple of what is usual in its group.
    VectorF strain;
    MatrixF shares;  ///< Groups x tracks: how likely each group is.
  };
  /// Places any tracks over the same frames in the groups, given their neighbours among ours.
  [[nodiscard]] Placement place(const TrackTable& tracks, const RowMatrix<int>& neighbours,
                                const Labels& labels) const;
  [[nodiscard]] Placement place_own(const Labels& labels) const {
    return place(scene_.tracks, scene_.neighbours, labels);
  }

 private:
  [[nodiscard]] VectorF own_residuals(const Labels& labels) const;
  [[nodiscard]] const RigidMotion& motion_of(const Members& members) const;

  Coherence scene_;
  RigidFit fit_;
  mutable std::mutex mutex_;
  mutable std::map<Members, RigidMotion> motions_;
};

}  // namespace lnrsi
