#include "cuts/communities.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include "base/job.hpp"
#include "cuts/consensus.hpp"
#include "cuts/graphs.hpp"
#include "cuts/tree.hpp"
#include "hard_inputs.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi::testing {
namespace {

/// Four cliques of six, in a chain whose middle link is the weakest.
Graph chained_cliques() {
  GraphBuilder builder;
  for (int first = 0; first < 24; first += 6) builder.clique(first, 6);
  return builder.edge(5, 6, 1).edge(11, 12, 0.1F).edge(17, 18, 0.5F).build(24);
}

TEST(Communities, AreTheCliques) {
  const Job job({});
  EXPECT_EQ(renumber(find_communities(chained_cliques(), 1, 0)), block_labels(4, 6));
}

TEST(Communities, DoNotDependOnTheThreadsInALargeGraph) {
  Random random(0);
  const Graph graph = GraphBuilder().communities(40, 1000, 0.1F, random).build(40000);
  const auto with_threads = [&](int threads) {
    const Job job({.threads = threads});
    return find_communities(graph, 1, 0);
  };
  EXPECT_EQ(with_threads(1), with_threads(3));
}

TEST(Communities, ADivisionHasItsClosedForm) {
  const Graph graph = GraphBuilder().cycle(0, 12).build(12);
  const Division division = division_of(graph, block_labels(3, 4));
  EXPECT_NEAR(division.leaving, 3.0 / 12, 1e-6);
  EXPECT_NEAR(division.by_chance, 2.0 / 3, 1e-6);
}

TEST(Tree, MergesTheStrongestLinksFirst) {
  const Job job({});
  const Tree tree(chained_cliques(), block_labels(4, 6), Linkage::average);
  EXPECT_EQ(tree.level(2), block_labels(2, 12));
  const Labels three = tree.level(3);
  EXPECT_EQ(three[0], three[6]);
  EXPECT_NE(three[12], three[18]);
}

TEST(Consensus, SharedInformationHasItsClosedForm) {
  EXPECT_NEAR(shared_information(block_labels(2, 4), block_labels(4, 2)), 2.0 / 3, 1e-6);
  EXPECT_NEAR(shared_information({0, 0, 1, 1}, {0, 1, 0, 1}), 0, 1e-6);
}

TEST(Consensus, MendsAMistakeOfEachVoteWhateverItsNumbering) {
  const Job job({});
  const Labels truth = block_labels(2, 10);
  Labels first = truth;
  Labels second(truth.rbegin(), truth.rend());
  Labels third = truth;
  first[0] = 1;
  second[1] = 0;
  third[19] = 0;
  const std::vector<Vote> votes{{&first, 1}, {&second, 1}, {&third, 1}};
  const Labels labels = consensus_of(votes);
  EXPECT_EQ(renumber(labels), truth);
  const VectorF support = support_for(labels, votes);
  EXPECT_LT(support[0], support[2]);
}

}  // namespace
}  // namespace lnrsi::testing
