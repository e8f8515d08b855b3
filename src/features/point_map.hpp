#pragma once

#include <optional>
#include <variant>
#include <vector>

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
  Index columns = 0;  ///< Of the input.
  /// For points that are mostly zeros: the columns in use, ascending. Such points are kept sparse,
  /// and take no other step before the space.
  std::vector<int> used;
  /// For each column, how many categories it has, or 0. Empty if none has any. A category becomes
  /// one feature for each of its values.
  std::vector<int> categories;
  Filling filling;
  std::optional<Repair> repair;
  std::optional<StrokeModel> strokes;
  std::optional<CleaningModel> cleaning;
  Space space;

  [[nodiscard]] bool is_sparse() const { return !used.empty(); }
  /// How many features each column becomes; empty if each stays one.
  [[nodiscard]] std::vector<int> widths() const;
  /// The width of the points after the steps before the space.
  [[nodiscard]] Index features() const;
  /// The number of coordinates that the map gives each point.
  [[nodiscard]] Index dimension() const;
};

/// Whether these rows are best kept sparse, however they are stored.
[[nodiscard]] bool suits_sparse(const Points& points, const std::vector<Index>& rows,
                                const ClusterOptions& options);

/// The one step for such rows.
[[nodiscard]] PointMap fit_sparse_features(const Points& points, const std::vector<Index>& rows);

/// Fits the steps before the space to some rows. Only with `mend` does it clean or repair them.
[[nodiscard]] PointMap fit_features(const Points& points, const std::vector<Index>& rows,
                                    const ClusterOptions& options, bool mend);

/// Points after the steps before the space.
class Preprocessed {
 public:
  /// A view of the input, if the steps change nothing.
  Preprocessed(const PointMap& map, const Points& points, bool has_missing);
  /// A copy of the listed rows.
  Preprocessed(const PointMap& map, const Points& points, const std::vector<Index>& rows,
               bool has_missing);
  Preprocessed(const Preprocessed&) = delete;
  Preprocessed& operator=(const Preprocessed&) = delete;

  [[nodiscard]] const Points& points() const { return view_; }

 private:
  void apply(const PointMap& map, bool has_missing);
  template <typename Rows>
  void hold(Rows rows) {
    view_ = held_.emplace<Rows>(std::move(rows));
  }

  std::variant<Matrix, MatrixF> held_;
  SparseRows sparse_;
  Points view_;
};

/// Every step, a block at a time, for points that check_points() has passed. `inspect`, if given,
/// sees each block before the space, with the number of its first row.
[[nodiscard]] MatrixF map_points(const PointMap& map, const Points& points, bool has_missing,
                                 const std::function<void(Index, const Points&)>& inspect = {});

}  // namespace lnrsi
