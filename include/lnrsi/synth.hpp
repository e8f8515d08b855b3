#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "lnrsi/execution.hpp"
#include "lnrsi/types.hpp"

// Test data with its truth. Each generator throws InputError on an impossible option, and gives
// the same data for one seed at any thread count.
namespace lnrsi {

struct Synthetic {
  Matrix points;
  Labels labels;  ///< kRejected for an outlier.
  /// The rows that were corrupted as a whole or occluded, ascending.
  std::vector<Index> damaged;
};

/// What is done to clean points, in this order. Every share runs from 0 to 1.
struct Damage {
  /// Gaussian noise on every point, as a multiple of the point's length.
  double noise = 0;
  /// The share of points that get gross Gaussian noise as well.
  double corrupted_points = 0;
  /// The size of that noise, as a multiple of the point's length.
  double corruption = 1;
  /// The share of entries replaced by a uniform value within the range of the data.
  double corrupted_entries = 0;
  /// The share of images with a block of such values at a random place. Needs `image_shape`.
  double occluded = 0;
  /// The share of an image's area that the block covers.
  double occlusion = 0.2;
  std::optional<ImageShape> image_shape;
  /// The share of points replaced by a uniformly random direction of the same length.
  double outliers = 0;
  /// The share of entries replaced by NaN.
  double missing = 0;
};

enum class Arrangement {
  random,        ///< In general position: independent if they fit in the space, else not.
  independent,   ///< The same, but refused unless they fit.
  dependent,     ///< Three or more, in a space of about half their total dimension.
  intersecting,  ///< All through one subspace of dimension `shared`.
};

[[nodiscard]] std::string_view name(Arrangement value);
/// The inverse of name(). Other text throws InputError with the choices.
[[nodiscard]] Arrangement parse_arrangement(std::string_view given);

struct SubspaceOptions {
  Index points = 500;  ///< In all. Groups are consecutive, and as equal in size as can be.
  int k = 5;
  int dimension = 4;  ///< Of each subspace.
  int features = 100;
  Arrangement arrangement = Arrangement::random;
  int shared = 1;  ///< For intersecting subspaces: from 1 to dimension - 1.
  Damage damage;
  std::uint64_t seed = 0;
  Execution execution;
};

/// Points drawn uniformly from the unit spheres of k random subspaces, then damaged.
[[nodiscard]] Synthetic make_subspaces(const SubspaceOptions& options = {});

/// A damaged copy of your own points, such as images to occlude. Empty labels stand for all 0.
[[nodiscard]] Synthetic make_damaged(const Points& points, const Labels& labels,
                                     const Damage& damage, std::uint64_t seed = 0,
                                     const Execution& execution = {});

struct SceneOptions {
  Index points = 300;  ///< In all.
  int k = 3;           ///< Rigid motions, the background among them.
  int frames = 30;
  /// The standard deviation of the tracking noise, in pixels of a 640 x 480 image.
  double noise = 0.5;
  /// From 0, an affine camera, to 1, a wide lens close to the scene.
  double perspective = 0.2;
  /// The share of tracks that lose up to half of their frames at one end.
  double broken = 0;
  /// The share of tracks replaced by a random walk.
  double outliers = 0;
  std::uint64_t seed = 0;
};

/// Tracks of rigid bodies that move before a moving camera: n x 2F, as segment_motion takes them.
[[nodiscard]] Synthetic make_scene(const SceneOptions& options = {});

}  // namespace lnrsi
