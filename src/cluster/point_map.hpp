#pragma once

#include <optional>

#include "features/filling.hpp"
#include "features/repair.hpp"
#include "features/space.hpp"
#include "lnrsi/cleaning.hpp"
#include "lnrsi/cluster.hpp"
#include "lnrsi/strokes.hpp"

namespace lnrsi {

/// The fitted steps from an input row to its coordinates, in order. Each treats rows one by one,
/// so the map serves for new points and for blocks on other machines.
struct PointMap {
  Filling filling;
  std::optional<Repair> repair;
  std::optional<StrokeModel> strokes;
  std::optional<CleaningModel> cleaning;
  Space space;
};

/// Fits the steps before the space. `clean` is the weight of cleaning's error, or 0 for none.
[[nodiscard]] PointMap fit_features(const Points& sample, const ClusterOptions& options,
                                    double clean, Summary& summary);

/// Adds the cleaning step to a map that has none.
void fit_map_cleaning(PointMap& map, const Points& sample, bool has_missing, double clean,
                      std::uint64_t seed);

/// The points after the steps before the space. It is a view of the input if they change nothing.
class Featured {
 public:
  Featured(const PointMap& map, const Points& points, bool has_missing);
  Featured(const Featured&) = delete;
  Featured& operator=(const Featured&) = delete;

  [[nodiscard]] const Points& points() const { return view_; }

 private:
  Matrix doubles_;
  MatrixF floats_;
  Points view_;
};

/// The width of the points after the steps before the space.
[[nodiscard]] Index feature_count(const PointMap& map);
/// The number of coordinates that the map gives each point.
[[nodiscard]] Index mapped_dimension(const PointMap& map);

/// Every step, a block at a time. Refuses points of another width, and infinite entries.
[[nodiscard]] MatrixF map_points(const PointMap& map, const Points& points);

}  // namespace lnrsi
