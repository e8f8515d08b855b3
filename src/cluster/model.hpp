#pragma once

#include "cluster/coding.hpp"
#include "graphs/neighbourhoods.hpp"
#include "lnrsi/model.hpp"

namespace lnrsi {

/// Gives the exemplars of these labelled nodes their parameters. Unless the exemplars are the
/// points themselves, the parameters hold none either.
void complete_model(Model& model, PointCoding coding, const Neighbourhoods& near,
                    const Labels& labels);

/// The model's parameters, once it has passed check_model().
[[nodiscard]] PointCoding checked_coding(const Model& model);

}  // namespace lnrsi
