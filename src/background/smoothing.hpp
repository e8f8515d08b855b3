#pragma once

#include <cstdint>

#include "lnrsi/types.hpp"

namespace lnrsi {

using Costs = RowMatrix<std::int16_t>;

/// A labelling of pixels as foreground or background that pays for going against the evidence, and
/// for each boundary between neighbours (the Potts model). All are height x width.
struct LabelField {
  Costs evidence;  ///< Positive for foreground.
  Costs down;      ///< The cost of a boundary between a pixel and the one below,
  Costs right;     ///< and the one to its right.
};

/// Finds a cheap labelling by belief propagation down the columns, along the rows and down again.
/// More sweeps change almost nothing. It keeps its storage from call to call.
class FieldSolver {
 public:
  /// Each pixel's evidence, with that of all the others brought to bear.
  const Costs& beliefs(const LabelField& field);

 private:
  // Rows are swept as the columns of turned copies, so that both directions vectorise.
  Costs turned_evidence_;
  Costs turned_right_;
  Costs turned_heard_;
  Costs turned_messages_;
  Costs heard_;
  Costs messages_;
};

}  // namespace lnrsi
