#pragma once

namespace lnrsi {

enum class Metric {
  euclidean,
  /// For unit rows: the distance to the nearer of x and -x, which lie on one subspace.
  angular,
};

template <typename A, typename B>
[[nodiscard]] float squared_distance(const A& a, const B& b, Metric metric) {
  const float sign = metric == Metric::angular && a.dot(b) < 0 ? -1 : 1;
  return (a - sign * b).squaredNorm();
}

}  // namespace lnrsi
