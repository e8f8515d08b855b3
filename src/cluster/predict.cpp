#include <algorithm>

#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/exemplars.hpp"
#include "cluster/stored.hpp"
#include "lnrsi/model.hpp"

namespace lnrsi {

void check_model(const Model& model) {
  const Index dimension = mapped_dimension(from_arrays(model.parameters).map);
  const MatrixF& exemplars = model.exemplars;
  if (exemplars.rows() == 0 || exemplars.cols() != dimension || !exemplars.allFinite()) {
    throw InputError(text("the model is damaged: its exemplars are ", exemplars.rows(), " x ",
                          exemplars.cols(), ", but must be finite, with ", dimension, " columns"));
  }
  if (std::ssize(model.labels) != exemplars.rows() || std::ranges::min(model.labels) < 0) {
    throw InputError(
        text("the model is damaged: its labels must be one group number for each of its ",
             exemplars.rows(), " exemplars"));
  }
}

Labels predict(const Model& model, const Points& points, const Execution& execution) {
  const Job job(execution);
  check_model(model);
  const Stored stored = from_arrays(model.parameters);
  const double per_point = 4.0 * model.exemplars.cols() + 12.0 * stored.recipe.local.neighbours;
  require_memory(per_point * points.rows(), text("labelling ", points.rows(), " points"),
                 "label them in smaller batches");
  return label_by_exemplars(model, map_points(stored.map, points), stored.recipe.local);
}

}  // namespace lnrsi
