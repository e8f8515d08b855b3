#pragma once

#include <map>
#include <string>

#include "lnrsi/execution.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

using NamedArrays = std::map<std::string, Matrix>;

/// What predict() needs: the map into the space where the graph was learned, and labelled
/// exemplars in that space. It is plain named arrays, so that storing it stores no code.
struct Model {
  static constexpr int kFormatVersion = 1;

  NamedArrays parameters;  ///< Small arrays; docs/defaults.md lists them.
  MatrixF exemplars;
  Labels labels;  ///< One for each exemplar.
};

/// Throws InputError, naming the part, unless the model is whole and consistent.
void check_model(const Model& model);

/// Labels new points, each independently of the others.
[[nodiscard]] Labels predict(const Model& model, const Points& points,
                             const Execution& execution = {});

}  // namespace lnrsi
