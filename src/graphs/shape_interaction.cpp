#include "graphs/shape_interaction.hpp"

#include "base/job.hpp"
#include "graphs/row_space.hpp"
#include "graphs/strongest.hpp"

namespace lnrsi {
namespace {

LearnedGraph signal_projector(RowSpace space, Index kept, std::uint64_t seed, Summary& summary) {
  const Stage stage("represent", summary);
  space.keep_leading(space.signal_rank);
  summary.set("rank", std::int64_t{space.signal_rank});
  const MatrixF basis = space.basis.cast<float>();
  return with_plain_affinity(strongest_products(basis, basis, kept, seed));
}

}  // namespace

LearnedGraph learn_sim(const MethodInput& input, Summary& summary) {
  const Index kept = kept_weights(input, "sim", summary);
  return signal_projector(find_row_space(subspace_points(input, summary), input, summary), kept,
                          input.seed, summary);
}

LearnedGraph learn_rsi(const MethodInput& input, Summary& summary) {
  const Index kept = kept_weights(input, "rsi", summary);
  return signal_projector(find_cleaned_row_space(subspace_points(input, summary), input, summary),
                          kept, input.seed, summary);
}

}  // namespace lnrsi
