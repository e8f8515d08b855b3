#pragma once

#include "cluster/coding.hpp"
#include "lnrsi/model.hpp"

namespace lnrsi {

/// The model's parameters, once it has passed check_model().
[[nodiscard]] PointCoding checked_coding(const Model& model);

}  // namespace lnrsi
