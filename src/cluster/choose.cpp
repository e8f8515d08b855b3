#include "cluster/choose.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <memory>
#include <optional>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "cluster/gaps.hpp"
#include "cluster/islands.hpp"
#include "cluster/local_graph.hpp"
#include "cuts/spectral/spectral.hpp"
#include "graphs/affinity.hpp"
#include "linalg/sparse.hpp"
#include "refine/group_models.hpp"

namespace lnrsi {
namespace {

/// Angles discard each point's length and sign, and whitening amplifies noise, so each such space
/// must beat the plainer ones by this factor.
constexpr double kAngularMargin = 1.2;
/// From this relative gap on, a plain space is good enough: whitening would only amplify noise.
constexpr double kClearGap = 5;
/// From this curve_share() on, the groups count as curves.
constexpr double kCurveShare = 0.7;
/// A group whose directions average to less than this length spreads round the origin.
constexpr double kSpreadRoundOrigin = 0.8;
/// In smaller groups, uneven weights tie pairs of points so tightly that they pass for groups.
constexpr Index kLeastFittedGroup = 30;
/// Eigenvectors only have to rank the candidates here.
constexpr double kTrialTolerance = 3e-3;

/// A space with the sample's neighbours in it, which all of its graphs share.
class Candidate {
 public:
  Candidate(Space space, const Points& sample, const ClusterOptions& options)
      : space(std::move(space)),
        points(coordinates_in(this->space, sample)),
        graph_(points, this->space.metric, options.seed),
        options_(options) {}

  GraphRows rows(Style style) {
    const Index group_size = points.rows() / options_.k.value_or(2);
    const LocalOptions local =
        make_recipe(style, space.metric, group_size, options_.parameters).local;
    if (local.neighbours > searched_) {
      searched_ = local.neighbours;
      search_ = graph_.search(0, points.rows(), searched_);
    }
    return graph_.rows(search_, local);
  }

  [[nodiscard]] Index distinct_count() const { return graph_.distinct_count(); }

  const Space space;
  const MatrixF points;

 private:
  LocalGraph graph_;
  const ClusterOptions& options_;
  LocalGraph::Search search_;
  int searched_ = 0;
};

/// One graph on the sample, and how well it splits into k groups.
struct Trial {
  Candidate* candidate = nullptr;
  Style style = Style::even;
  Graph affinity;
  /// Every neighbour at one weight. Unlike the affinity, it hides no edges to hubs.
  Graph links;
  Spectrum spectrum;
  Labels labels;
  double gap = 0;
  double leak = 0;
  /// The graph is in exactly k pieces, none of them a mere island.
  bool clean = false;

  [[nodiscard]] const Space& space() const { return candidate->space; }
};

class Chooser {
 public:
  Chooser(const Points& sample, const ClusterOptions& options)
      : sample_(sample), options_(options), k_(options.k.value_or(0)) {}

  Choice choose() {
    const Parameters& given = options_.parameters;
    const SpaceOptions reduction{.rank = given.rank, .seed = options_.seed};
    // Stroke features are centred and half whitened already, and meant to be compared by angle.
    const bool raw = options_.features == Features::raw;
    const bool affine = given.affine.value_or(false);
    std::vector<Space> plain;
    std::vector<Space> whitened;
    parallel_for(2, [&](Index task) {
      if (task == 0 && given.affine.value_or(raw)) {
        plain = euclidean_spaces(sample_, !options_.image_shape, reduction);
      }
      if (task == 1 && !affine) whitened = angular_spaces(sample_, raw, reduction);
    });
    if (!whitened.empty()) {
      plain.push_back(std::move(whitened.front()));
      whitened.erase(whitened.begin());
    }

    add_spaces(std::move(plain));
    const bool clear = any_clear();
    if (!clear) add_spaces(std::move(whitened));
    if (!any_clear() && !options_.k && !affine && raw) add_style(trials_.back(), Style::tight);
    Trial* best = &best_space();
    if (!best->clean) best = &best_style(*best);
    return {best->space(), best->style, k_, clear, k_candidates_};
  }

 private:
  [[nodiscard]] Trial run(Candidate& candidate, Style style, const GraphRows& rows) const {
    Trial trial{&candidate, style, recipe_affinity(style, rows),
                symmetrised(graph_from_rows(
                    rows.neighbours, MatrixF::Ones(rows.weights.rows(), rows.weights.cols())))};
    const int count = options_.k ? k_ + kSpareEigenvalues : eigenvalues_to_estimate(sample_.rows());
    const auto trimmed = mainland(trial.affinity, options_.k.value_or(kMostEstimatedGroups));
    trial.spectrum = laplacian_spectrum(
        trimmed ? *trimmed : trial.affinity, count,
        {.tolerance = kTrialTolerance, .seed = options_.seed, .accurate = options_.k});
    return trial;
  }

  void judge(Trial& trial) const {
    IslandCut cut = cut_past_islands(trial.spectrum, k_, options_.seed);
    trial.labels = std::move(cut.labels);
    const Leakage leak = leakage(trial.links, trial.labels, k_);
    trial.leak = leak.measured + leak.by_chance;
    trial.gap = relative_gap(trial.spectrum.values, cut.pieces, leak.by_chance);
    const Index distinct = trial.candidate->distinct_count();
    // Too few distinct points cannot make k groups, and exactly k repeated ones are the groups.
    if (distinct < k_) trial.gap = -1;
    if (distinct == k_) trial.gap = std::numeric_limits<double>::infinity();
    const std::vector<Index> sizes = group_sizes(trial.labels, k_);
    trial.clean = distinct == k_ || (trial.spectrum.components == cut.pieces &&
                                     !is_island(std::ranges::min(sizes), sample_.rows(), k_));
  }

  /// Takes k from the graph with the strongest evidence, if it was not given, and judges the
  /// trials from `first` on, or all of them if k changed.
  void judge_from(std::size_t first) {
    for (std::size_t i = first; i < trials_.size() && !options_.k; ++i) {
      const std::vector<GroupCount> counts = rank_group_counts(trials_[i].spectrum);
      if (k_candidates_.empty() || counts[0].score > k_candidates_[0].score) k_candidates_ = counts;
    }
    if (!options_.k && k_ != k_candidates_[0].k) {
      k_ = k_candidates_[0].k;
      first = 0;
    }
    parallel_for(std::ssize(trials_) - first, [&](Index i) { judge(trials_[first + i]); });
  }

  void add_spaces(std::vector<Space> spaces) {
    const std::size_t first = trials_.size();
    trials_.resize(first + spaces.size());
    candidates_.resize(trials_.size());
    parallel_for(std::ssize(spaces), [&](Index i) {
      auto& candidate = candidates_[first + i];
      candidate = std::make_unique<Candidate>(std::move(spaces[i]), sample_, options_);
      trials_[first + i] = run(*candidate, Style::even, candidate->rows(Style::even));
    });
    judge_from(first);
  }

  Trial& add_style(const Trial& base, Style style) {
    trials_.push_back(run(*base.candidate, style, base.candidate->rows(style)));
    judge_from(trials_.size() - 1);
    return trials_.back();
  }

  [[nodiscard]] bool any_clear() const {
    return std::ranges::any_of(
        trials_, [](const Trial& trial) { return trial.clean || trial.gap >= kClearGap; });
  }

  /// The mean length of the groups' average directions: near 0 if they surround the origin.
  [[nodiscard]] double centroid_length(const Trial& angular) const {
    const MatrixF& points = angular.candidate->points;
    MatrixF sums = MatrixF::Zero(k_, points.cols());
    for (Index i = 0; i < points.rows(); ++i) {
      if (angular.labels[i] != kRejected) sums.row(angular.labels[i]) += points.row(i);
    }
    return sums.rowwise().norm().sum() / static_cast<double>(points.rows());
  }

  /// Whether groups found by angle are round blobs. In many dimensions angles make the tidier
  /// graph of those, but distances place each point better.
  [[nodiscard]] bool are_blobs(const Trial& angular, const Trial& euclidean) const {
    // Very noisy subspaces are round too, but their centroids are no longer than by chance.
    const double by_chance = std::sqrt(k_ / static_cast<double>(sample_.rows()));
    return !angular.clean && centroid_length(angular) > 2 * by_chance &&
           GroupModels(euclidean.candidate->points, Metric::euclidean, angular.labels, k_,
                       VectorF::Ones(sample_.rows()))
               .is_round();
  }

  Trial& best_space() {
    Trial* widest_gap = &trials_.front();
    Trial* least_leak = &trials_.front();
    for (Trial& trial : trials_) {
      if (trial.style != Style::even) continue;
      if (trial.leak < least_leak->leak && trial.gap >= 0) least_leak = &trial;
      const bool angular = trial.space().metric == Metric::angular;
      if (angular && trial.clean && centroid_length(trial) < kSpreadRoundOrigin) return trial;
      if (trial.gap > widest_gap->gap * (angular ? kAngularMargin : 1)) widest_gap = &trial;
    }
    // Any graph in few dimensions leaks little, so spaces are compared by their gaps.
    // Whitening only adds dimensions: if it leaks less even so, it has separated something.
    if (least_leak->space().whitening > 0) return *least_leak;
    Trial& first = trials_.front();
    const bool angles_won = widest_gap->space().metric != first.space().metric;
    return angles_won && are_blobs(*widest_gap, first) ? first : *widest_gap;
  }

  Trial& best_style(Trial& even) {
    const Parameters& given = options_.parameters;
    if (!given.neighbours && !given.fit && !given.locality) {
      Trial* plain = even.space().whitening > 0 ? &trials_.front() : &even;
      if (curve_share(plain->candidate->rows(Style::curve)) >= kCurveShare) {
        plain->style = Style::curve;
        return *plain;
      }
    }
    // Distances suit groups that fill their space, where a close fit says nothing.
    if (even.space().metric == Metric::euclidean && !given.affine) return even;
    Trial& tight = add_style(even, Style::tight);
    if (tight.gap > even.gap) return tight;
    if (even.space().whitening == 0 || sample_.rows() < kLeastFittedGroup * k_) return even;
    Trial& fitted = add_style(even, Style::fitted);
    return fitted.gap > even.gap ? fitted : even;
  }

  const Points& sample_;
  const ClusterOptions& options_;
  int k_;
  std::vector<GroupCount> k_candidates_;
  std::vector<std::unique_ptr<Candidate>> candidates_;
  std::deque<Trial> trials_;
};

}  // namespace

Choice choose_settings(const Points& sample, const ClusterOptions& options) {
  return Chooser(sample, options).choose();
}

}  // namespace lnrsi
