#pragma once

namespace lnrsi {

enum class Metric {
  euclidean,
  /// For unit rows: the distance to the nearer of x and -x, which lie on one subspace.
  angular,
};

}  // namespace lnrsi
