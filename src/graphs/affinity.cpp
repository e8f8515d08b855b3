#include "graphs/affinity.hpp"

#include <cmath>

#include "linalg/sparse.hpp"

namespace lnrsi {

Graph symmetrised(const Graph& coefficients) {
  const Graph flipped = transposed(coefficients);
  return assemble_graph(flipped.rows(), flipped.cols(), [&](Index i, const auto& emit) {
    Graph::InnerIterator a(coefficients, i);
    Graph::InnerIterator b(flipped, i);
    while (a || b) {
      const int column = a && (!b || a.index() <= b.index()) ? a.index() : b.index();
      float weight = 0;
      for (Graph::InnerIterator* side : {&a, &b}) {
        if (!*side || side->index() != column) continue;
        weight += std::abs(side->value()) / 2;
        ++*side;
      }
      if (column != i && weight > 0) emit(column, weight);
    }
  });
}

}  // namespace lnrsi
