#include "motion/nuclear_form.hpp"

#include "graphs/span_directions.hpp"
#include "linalg/products.hpp"

namespace lnrsi {

std::vector<TrackSetting> nuclear_track_settings() {
  return {{.fit = 3e6, .locality = 12}, {.fit = 1e7, .locality = 8, .signs = Signs::flipped}};
}

MatrixF nuclear_track_affinity(const MatrixF& coefficients) {
  const MatrixF directions = span_directions(coefficients);
  MatrixF affinity = times_transposed(directions, directions).array().square().square();
  affinity.diagonal().setZero();
  return affinity;
}

}  // namespace lnrsi
