#pragma once

#include <optional>

#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// Refuses lists that do not have one item for each of d columns.
void check_columns(const Columns& columns, Index d);

/// Points with a model's columns, in its order and with its numbers for the categories.
class MatchedColumns {
 public:
  /// `count` is how many columns the model has. Refuses points that lack one of them.
  MatchedColumns(const Points& points, const Columns& given, const Columns& wanted, Index count,
                 Summary& summary);
  MatchedColumns(const MatchedColumns&) = delete;
  MatchedColumns& operator=(const MatchedColumns&) = delete;

  [[nodiscard]] const Points& points() const { return view_; }

 private:
  Matrix dense_;
  SparseRows sparse_;
  Points view_;
};

}  // namespace lnrsi
