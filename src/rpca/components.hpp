#pragma once

#include "base/text.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// Refuses stored components that are damaged, or that do not fit the new points.
inline void check_components(const Matrix& components, const Vector& singular_values, double weight,
                             const Points& points) {
  const bool whole = components.rows() == singular_values.size() && components.allFinite() &&
                     singular_values.allFinite() && (singular_values.array() > 0).all();
  if (!whole || !(weight > 0)) {
    throw InputError(
        "the model is damaged: it needs a positive weight, and a positive singular value for each "
        "component");
  }
  if (components.cols() != points.cols()) {
    throw InputError(text("the points have ", points.cols(),
                          " features, but the model was fitted on ", components.cols()));
  }
}

/// Gives each component's largest entry a positive sign, so that runs can be compared.
inline void fix_component_signs(Matrix& components) {
  for (auto component : components.rowwise()) {
    if (component.maxCoeff() < -component.minCoeff()) component *= -1;
  }
}

}  // namespace lnrsi
