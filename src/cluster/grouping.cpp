#include "cluster/grouping.hpp"

#include <algorithm>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/gaps.hpp"
#include "cluster/islands.hpp"
#include "lnrsi/score.hpp"
#include "refine/outliers.hpp"

namespace lnrsi {
namespace {

/// Below this relative gap, one group more or fewer would fit the graph about as well.
constexpr double kWeakGap = 0.5;
/// An estimate of k is uncertain when the runner-up has this share of its evidence.
constexpr double kCloseRunnerUp = 0.7;

void describe_cut(const Spectrum& spectrum, int k, Summary& summary) {
  if (spectrum.components > k) {
    summary.warnings.push_back(text("the graph falls into ", spectrum.components,
                                    " components, which were merged into ", k, " groups"));
  } else if (spectrum.components < k && k > 1 && k < spectrum.values.size() &&
             relative_gap(spectrum.values, k, 0) < kWeakGap) {
    summary.warnings.push_back(text("the graph shows no clear split into ", k, " groups"));
  }
  const std::vector<GroupCount>& counts = summary.k_candidates;
  if (counts.size() > 1 && counts[1].score > kCloseRunnerUp * counts[0].score) {
    summary.warnings.push_back(
        text("the number of groups is uncertain: ", counts[1].k, " fits almost as well as ", k));
  }
  if (spectrum.convergence.status == Status::iteration_limit ||
      spectrum.convergence.status == Status::breakdown) {
    summary.warnings.push_back(text("the eigen-solver did not converge (residual ",
                                    spectrum.convergence.primal_residual, ")"));
  }
}

}  // namespace

void cut_affinity(Grouping& result, std::optional<int> k, std::uint64_t seed, bool drop_islands) {
  const Stage stage("spectral", result.summary);
  const Index n = result.affinity.rows();
  const std::optional<Graph> trimmed = drop_islands ? mainland(result.affinity, *k) : std::nullopt;
  const int count =
      k ? static_cast<int>(std::min<Index>(n, *k + kSpareEigenvalues)) : eigenvalues_to_estimate(n);
  const Graph& graph = trimmed ? *trimmed : result.affinity;
  const Spectrum spectrum = laplacian_spectrum(graph, count, {.seed = seed, .accurate = k});
  if (!k) result.summary.k_candidates = rank_group_counts(spectrum);
  result.k = k ? *k : result.summary.k_candidates[0].k;
  IslandCut cut = drop_islands ? cut_past_islands(spectrum, result.k, seed)
                               : IslandCut{cut_spectrum(spectrum, result.k, seed), result.k};
  result.labels = std::move(cut.labels);
  describe_cut(spectrum, cut.pieces, result.summary);
  result.eigenvalues = spectrum.values;
  result.embedding =
      Points(spectrum.vectors.leftCols(std::min<Index>(result.k, spectrum.vectors.cols())))
          .copy<float>();
}

void conclude(Grouping& result, bool reject_outliers) {
  Labels& labels = result.labels;
  const std::vector<Index> sizes = group_sizes(labels, std::max(1, count_groups(labels)));
  const int largest = static_cast<int>(std::ranges::max_element(sizes) - sizes.begin());
  const float past_all = std::max(result.outlier_scores.maxCoeff(), kOutlierScore) + 1;
  Index isolated = 0;
  Index outliers = 0;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    if (labels[i] == kRejected) {
      ++isolated;
      labels[i] = largest;
      result.outlier_scores[i] = past_all;
    }
    if (reject_outliers && result.outlier_scores[i] > kOutlierScore) {
      ++outliers;
      labels[i] = kRejected;
    }
  }
  Summary& summary = result.summary;
  if (isolated > 0) {
    summary.warnings.push_back(
        text(isolated, isolated == 1 ? " isolated point" : " isolated points",
             ", linked to no other, ", reject_outliers ? "got -1" : "joined the largest group"));
  }
  if (reject_outliers) summary.notes.push_back(text("outliers rejected: ", outliers));
  labels = renumber(std::move(labels));
  const int found = count_groups(labels);
  if (found < result.k) {
    summary.warnings.push_back(text("only ", found, found == 1 ? " group was" : " groups were",
                                    " found, not ", result.k, ": too few points differ"));
  }
  result.k = found;
}

}  // namespace lnrsi
