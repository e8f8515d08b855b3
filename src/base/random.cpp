#include "base/random.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lnrsi {

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

Matrix Random::normal_matrix(Index rows, Index cols) {
  Matrix values(rows, cols);
  std::generate_n(values.data(), values.size(), [this] { return normal(); });
  return values;
}

std::vector<Index> Random::sample(Index n, Index count) {
  std::vector<Index> chosen;
  chosen.reserve(std::min(n, count));
  for (Index i = 0; i < n; ++i) {
    if (below(n - i) < count - std::ssize(chosen)) chosen.push_back(i);
  }
  return chosen;
}

}  // namespace lnrsi
