#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "cuts/cutter.hpp"
#include "graphs/neighbour_graphs.hpp"
#include "lnrsi/candidates.hpp"

namespace lnrsi {

/// A graph that was cut, and what cutting it found out.
struct CutGraph {
  NeighbourGraph graph;
  std::vector<Index> piece_sizes;
  bool shattered = false;
  std::optional<Spectrum> spectrum;
};

/// The points in one space, with the graphs that have been built there.
struct View {
  Space space;
  Neighbourhoods near;
  int neighbours = 0;    ///< How many were asked for.
  float resolution = 0;  ///< See Neighbourhoods.
  std::map<std::string, CutGraph> graphs;

  [[nodiscard]] Positions positions() const { return {near.points, near.metric, &near.counts}; }
};

/// Runs candidates on one set of points, each of them once.
class Trial {
 public:
  /// Gives the view of a candidate's space. It is called once for each.
  using ViewSource = std::function<std::shared_ptr<View>(const Candidate&)>;

  Trial(ViewSource source, Index points, const Parameters& given, std::uint64_t seed);

  /// A trial of one ready-made graph, whose candidates name no space and no graph. The view may
  /// have no points. A graph that is given is cut as it is, islands and all.
  static Trial of_graph(std::shared_ptr<View> view, std::uint64_t seed);

  [[nodiscard]] const std::shared_ptr<View>& view(const Candidate& candidate);
  [[nodiscard]] NeighbourGraph build(const View& view, std::string_view graph, int k) const;
  /// A graph of the candidate's view, built for k groups unless it has been already.
  CutGraph& graph(const Candidate& candidate, const std::string& name, int k);

  /// Every call must give the same k.
  void run(std::vector<Candidate> candidates, int k);

  /// The label of each point, by a candidate that has run.
  [[nodiscard]] const Labels& labels(const Candidate& candidate) const {
    return labels_.at(candidate);
  }
  [[nodiscard]] bool is_shattered(const Candidate& candidate);
  /// The weight that its cut passes through, from 0 to 1 for as much as chance would.
  [[nodiscard]] double leak(const Candidate& candidate);

  const Index points;
  const std::uint64_t seed;

 private:
  void run_on_graph(View& view, const std::vector<Candidate>& candidates, int k);

  ViewSource source_;
  Parameters given_;
  std::map<std::pair<std::string, int>, std::shared_ptr<View>> views_;
  std::map<Candidate, Labels> labels_;
};

}  // namespace lnrsi
