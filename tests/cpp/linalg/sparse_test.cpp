#include "linalg/sparse.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"

namespace lnrsi {
namespace {

TEST(Sparse, TransposingAgreesWithEigen) {
  const Job job({.threads = 3});
  Random random(1);
  for (const auto& [rows, cols] :
       {std::pair(0, 0), {1, 1}, {3, 700}, {700, 3}, {1024, 512}, {600, 901}}) {
    MatrixF dense = random.normal_matrix(rows, cols).cast<float>().cwiseMax(0);
    if (rows > 100) dense.middleRows(50, 50).setZero();
    Graph graph = dense.sparseView();
    graph.uncompress();
    const Graph flipped = transposed(graph);
    const Graph expected = graph.transpose();
    const auto same = [](const auto* ours, const auto* theirs, Index count) {
      return std::equal(ours, ours + count, theirs);
    };
    ASSERT_EQ(flipped.nonZeros(), expected.nonZeros());
    EXPECT_TRUE(same(flipped.outerIndexPtr(), expected.outerIndexPtr(), cols + 1));
    EXPECT_TRUE(same(flipped.innerIndexPtr(), expected.innerIndexPtr(), expected.nonZeros()));
    EXPECT_TRUE(same(flipped.valuePtr(), expected.valuePtr(), expected.nonZeros()));
  }
}

TEST(Sparse, TakingOverAResultCopiesNoGraph) {
  Grouping made{.labels = {0, 1}, .affinity = MatrixF::Ones(2, 2).sparseView()};
  const float* const weights = made.affinity.valuePtr();
  Grouping kept;
  take_over(kept, std::move(made));
  EXPECT_EQ(kept.affinity.valuePtr(), weights);
  EXPECT_EQ(kept.labels, (Labels{0, 1}));
}

}  // namespace
}  // namespace lnrsi
