#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "cuts/nearness.hpp"
#include "cuts/spectral/spectral.hpp"
#include "cuts/tree.hpp"

// The table of cuts.
namespace lnrsi {

/// Up to this many groups, k-means of many points seldom stops at a poor answer.
inline constexpr int kMostSureMeans = 64;

struct CutOptions {
  int k = 0;
  const Positions* positions = nullptr;
  /// Lets the spectral cut set aside tiny clumps that would take the place of a real group.
  bool past_islands = false;
  double tolerance = SpectrumOptions().tolerance;
  std::uint64_t seed = 0;
};

/// Cuts one graph into k groups in several ways, which share their work. Nodes with no edge get
/// kRejected, and so do those of islands that were set aside, unless their positions label them.
class Cutter {
 public:
  /// The graph and the positions must outlive it.
  Cutter(const Graph& graph, const CutOptions& options);

  [[nodiscard]] Labels by_tree(Linkage linkage);
  [[nodiscard]] Labels by_spectrum();
  [[nodiscard]] Labels by_kmeans();
  [[nodiscard]] Labels by_piles() const;

  /// The graph's connected pieces, largest first.
  [[nodiscard]] const std::vector<Index>& piece_sizes() const { return piece_sizes_; }
  /// Whether it has more large pieces than k, so that nearness rather than any cut decides.
  [[nodiscard]] bool is_shattered() const { return shattered_; }
  /// Whether the pieces settle the groups, whatever the cut.
  [[nodiscard]] bool is_settled() const { return settled_.has_value(); }
  /// The spectrum, if a cut needed it.
  [[nodiscard]] std::optional<Spectrum>& spectrum() { return spectrum_; }

 private:
  [[nodiscard]] const Graph& graph() const { return trimmed_ ? *trimmed_ : graph_; }
  [[nodiscard]] Labels completed(Labels labels) const;

  const Graph& graph_;
  CutOptions options_;
  std::vector<Index> piece_sizes_;
  Labels mainland_;  ///< The pieces, with kRejected on the islands.
  std::optional<Graph> trimmed_;
  std::optional<Labels> settled_;
  bool shattered_ = false;
  std::optional<Labels> communities_;
  std::optional<Spectrum> spectrum_;
};

struct CutKind {
  std::string_view name;
  Labels (*cut)(Cutter& cutter);
  /// Whether it reads the points' positions, and no edge.
  bool needs_positions = false;
  /// It is left out for more groups than this, unless it is asked for: its time grows faster.
  int most_groups = std::numeric_limits<int>::max();
  /// Whether it goes by how often rows occur, so that the graph cannot judge its groups.
  bool by_counts = false;
};

/// Throws InputError, with the choices, for an unknown name.
[[nodiscard]] const CutKind& find_cut(std::string_view name);

}  // namespace lnrsi
