#include "cuts/cutter.hpp"

#include <algorithm>
#include <array>

#include "base/choices.hpp"
#include "base/groups.hpp"
#include "cuts/communities.hpp"
#include "cuts/piles.hpp"
#include "cuts/spectral/components.hpp"
#include "cuts/spectral/islands.hpp"
#include "linalg/kmeans.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/candidates.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {
namespace {

constexpr int kMeansStarts = 3;
constexpr Index kStartingPoints = 4096;

constexpr std::array kCuts{
    CutKind{"tree", [](Cutter& cutter) { return cutter.by_tree(Linkage::average); }},
    CutKind{"modularity", [](Cutter& cutter) { return cutter.by_tree(Linkage::modularity); }},
    CutKind{"spectral", [](Cutter& cutter) { return cutter.by_spectrum(); }, false, 64},
    CutKind{"kmeans", [](Cutter& cutter) { return cutter.by_kmeans(); }, true},
    CutKind{.name = "piles",
            .cut = [](Cutter& cutter) { return cutter.by_piles(); },
            .needs_positions = true,
            .by_counts = true},
};

}  // namespace

Cutter::Cutter(const Graph& graph, const CutOptions& options) : graph_(graph), options_(options) {
  const int k = options.k;
  Components pieces = connected_components(graph);
  piece_sizes_ = group_sizes(pieces.labels, pieces.count);
  mainland_ = without_islands(pieces.labels, k);
  const int large = count_groups(mainland_);
  if (pieces.count < k || (pieces.count == k && large < k && options.positions && pieces.count > 1))
    return;
  if (pieces.count > k && options.positions &&
      2 * std::ranges::count(mainland_, kRejected) < std::ssize(mainland_)) {
    if (large < k) {
      take_over(trimmed_.emplace(),
                assemble_graph(graph.rows(), graph.cols(), [&](Index i, const auto& emit) {
                  for (Graph::InnerIterator edge(graph, i); edge && mainland_[i] != kRejected;
                       ++edge) {
                    emit(edge.index(), edge.value());
                  }
                }));
      return;
    }
    pieces = {mainland_, large};
  }
  shattered_ = pieces.count > k;
  settled_ = completed(shattered_ ? merged_pieces(pieces.labels, k, options.positions, options.seed)
                                  : std::move(pieces.labels));
}

Labels Cutter::completed(Labels labels) const {
  if (!options_.positions) return labels;
  const Labels before = labels;
  label_by_nearness(labels, *options_.positions, options_.seed);
  for (Index i = 0; i < graph_.rows(); ++i) {
    if (before[i] == kRejected && graph_.innerVector(i).nonZeros() == 0) labels[i] = kRejected;
  }
  return labels;
}

Labels Cutter::by_tree(Linkage linkage) {
  if (settled_) return *settled_;
  // Half as many again as there are groups leave the tree something to decide.
  if (!communities_)
    communities_ =
        enough_communities(graph(), options_.k + pieces_for(options_.k, 2), options_.seed);
  Labels communities = *communities_;
  if (linkage == Linkage::modularity && options_.positions) {
    // It would merge an island first of all, but no edge says with what.
    for (Index i = 0; i < graph_.rows(); ++i) {
      if (mainland_[i] == kRejected) communities[i] = kRejected;
    }
    communities = renumber(std::move(communities));
    if (count_groups(communities) < options_.k) communities = *communities_;
  }
  Labels labels = Tree(graph(), std::move(communities), linkage).level(options_.k);
  polish_communities(graph(), labels);
  return completed(std::move(labels));
}

Labels Cutter::by_spectrum() {
  if (settled_) return *settled_;
  const int k = options_.k;
  const Spectrum& spectrum = spectrum_.emplace(
      laplacian_spectrum(graph(), k + kSpareEigenvalues,
                         {.tolerance = options_.tolerance, .seed = options_.seed, .accurate = k}));
  return completed(options_.past_islands ? cut_past_islands(spectrum, k, options_.seed)
                                         : cut_spectrum(spectrum, k, options_.seed));
}

Labels Cutter::by_kmeans() {
  const Positions& at = *options_.positions;
  const int k = static_cast<int>(std::min<Index>(options_.k, at.points.rows()));
  KMeansOptions options{
      .starts = kMeansStarts, .ignore_sign = at.metric == Metric::angular, .seed = options_.seed};
  // Among many points, a better start costs next to nothing. The nodes are in no order.
  if (at.points.rows() > kStartingPoints && k <= kMostSureMeans) {
    options.guess = merged_centres(kmeans(at.points.topRows(kStartingPoints), 2 * k, options), k);
  }
  return renumber(kmeans(at.points, k, options).labels);
}

Labels Cutter::by_piles() const {
  return cut_by_piles(*options_.positions, options_.k, options_.seed);
}

const CutKind& find_cut(std::string_view name) { return named_row(kCuts, "cut", name); }

std::vector<std::string> cut_names() { return names_of(kCuts); }

}  // namespace lnrsi
