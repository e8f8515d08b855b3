#pragma once

#include "lnrsi/model.hpp"
#include "solvers/local.hpp"

namespace lnrsi {

/// A model's exemplars and labels: every labelled point or, of very many, an even selection from
/// each group.
[[nodiscard]] Model pick_exemplars(const ConstRef<float>& points, const Labels& labels);

/// For each query, the group whose exemplars carry most of its representation.
[[nodiscard]] Labels label_by_exemplars(const Model& model, const ConstRef<float>& queries,
                                        const LocalOptions& options);

}  // namespace lnrsi
