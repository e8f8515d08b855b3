#include "graphs/affinity.hpp"

#include <gtest/gtest.h>

#include "linalg/sparse.hpp"

namespace lnrsi {
namespace {

TEST(Affinity, RowsAreSortedAndLoseTheirZeros) {
  const Graph graph =
      graph_from_rows(RowMatrix<int>{{2, 1}, {0, 2}, {1, 0}}, MatrixF{{5, -4}, {0, 3}, {2, 1}});
  EXPECT_EQ(graph.nonZeros(), 5);
  EXPECT_EQ(graph.coeff(0, 1), -4);  // coeff() bisects, so it needs the order.
  EXPECT_EQ(MatrixF(graph), (MatrixF{{0, -4, 5}, {0, 0, 3}, {1, 2, 0}}));
}

TEST(Affinity, TheFloorIsRelativeToEachRow) {
  const MatrixF dense{{100, 1, -20}, {0.1F, 0.2F, 0}};
  EXPECT_EQ(MatrixF(graph_from_dense(dense, 0.1F)), (MatrixF{{100, 0, -20}, {0.1F, 0.2F, 0}}));
}

TEST(Affinity, SymmetrisingAveragesSizesAndDropsTheDiagonal) {
  const Graph graph = symmetrised(graph_from_dense(MatrixF{{9, -4, 0}, {2, 0, 0}, {6, 0, 1}}));
  EXPECT_EQ(graph.nonZeros(), 4);
  EXPECT_EQ(MatrixF(graph), (MatrixF{{0, 3, 3}, {3, 0, 0}, {3, 0, 0}}));
}

}  // namespace
}  // namespace lnrsi
