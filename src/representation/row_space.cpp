#include "representation/row_space.hpp"

#include "linalg/partial_svd.hpp"

namespace lnrsi {

Svd<double> row_space(const Matrix& points, double floor) {
  return svd_above(points, floor * spectral_norm(points));
}

}  // namespace lnrsi
