#include "cluster/plan.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/finish.hpp"

namespace lnrsi {
namespace {

constexpr Index kDirectionsPerGroup = 4;
constexpr Index kMostDirections = 200;
/// Neighbours to find in a sample, however few its graphs use, to tell near copies by.
constexpr int kLeastSampleNeighbours = 20;
/// Among many points fewer neighbours are as good, and the search is most of the work.
constexpr double kNeighboursOfMany = 0.75;
/// A comparison may run on all points if its doubt on the sample is within this multiple of the
/// least.
constexpr double kKeptDoubt = 1.5;

/// The peak over the later stages, in bytes: the coordinates and the index's copy of them, the
/// neighbours and graphs, and the eigen-solver's blocks.
void require_room(Index n, Index dimension, int neighbours, int k) {
  const double per_point = 8.4 * dimension + 64.0 * neighbours + 20.0 * (std::min(k, 100) + 8);
  require_memory(per_point * n + 24.0 * neighbours * neighbours * thread_count(),
                 text("grouping ", n, " points"),
                 "group a sample with --save-model, and label the rest with predict");
}

int neighbours_of(const Comparison& comparison) {
  int most = find_graph("even").neighbours;  // Every result has this graph, at least.
  for (const Candidate& candidate : comparison.candidates) {
    if (!candidate.graph.empty()) most = std::max(most, find_graph(candidate.graph).neighbours);
  }
  return most;
}

bool same_space(const Candidate& a, const Candidate& b) {
  return a.space == b.space && a.whitening == b.whitening;
}

/// The space whose candidates have most weight together.
Candidate heaviest_space(const std::vector<Evidence>& evidence) {
  const auto weight_of_space = [&](const Evidence& one) {
    double total = 0;
    for (const Evidence& other : evidence)
      total += same_space(one.candidate, other.candidate) ? other.weight : 0;
    return is_learner(one.candidate) || one.weight == 0 ? -1 : total;
  };
  return std::ranges::max(evidence, {}, weight_of_space).candidate;
}

class Planner {
 public:
  Planner(const Points& points, bool has_missing, Index n, const ClusterOptions& options)
      : points_(points),
        has_missing_(has_missing),
        n_(n),
        options_(options),
        k_(check_cluster_options(options, n, points.cols())),
        sample_size_(sample_size(options, k_)) {}

  std::unique_ptr<FittedPlan> plan() {
    require_room(n_, 1, options_.parameters.neighbours.value_or(1), k_.value_or(1));
    Summary& summary = plan_->summary;
    summary.set("method", options_.method);
    std::optional<Stage> stage(std::in_place, "settings", summary);
    take_sample();
    record_features(plan_->coding.map, has_missing_, options_, summary);
    summary.set("low_rank", std::string(name(LowRank::frobenius)));
    summary.set("loss", std::string(name(Loss::squared)));
    summary.set("solver", "active-set");
    summary.set("clean", plan_->coding.map.cleaning ? plan_->coding.map.cleaning->gamma : 0.0);
    summary.set("repair", plan_->coding.map.repair.has_value());
    if (options_.outliers) plan_->coding.novelty = fit_novelty(*sample_);
    Trial trial([this](const Candidate& candidate) { return view_of(candidate); },
                std::ssize(rows_), options_.parameters, options_.seed);
    std::vector<Evidence>& evidence = plan_->evidence;
    if (options_.like.empty()) {
      choose(trial);
    } else {
      plan_->k = *k_;
      evidence = is_whole() ? replayed(trial, options_.like, *k_) : options_.like;
    }
    for (Evidence& one : evidence) one.sample = sample_size_;
    if (!is_whole()) {
      plan_for_all(trial);
      return std::move(plan_);
    }
    stage.reset();
    for (Evidence& one : evidence) one.points = n_;
    ClusterResult& result = plan_->result.emplace();
    result.summary = summary;
    result.summary.candidates = evidence;
    plan_->coding.map.space = trial.view(leader_of(evidence))->space;
    plan_->coding.local = find_graph("even").settings(plan_->coding.map.space.metric, n_ / plan_->k,
                                                      options_.parameters);
    finish({trial, input_, evidence, plan_->counts, options_, plan_->coding}, result);
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool is_whole() const {
    return points_.rows() == n_ && n_ <= std::max(kMostWholePoints, sample_size_);
  }

  void take_sample() {
    const Keys keys = row_keys(points_, options_.seed);
    const Index wanted = rows_for_plan(n_, points_.entries_per_row(), options_);
    fitted_rows_ = lowest_keys(keys, wanted);
    repeats_ = std::ssize(fitted_rows_) < wanted &&
               !commonest_rows(keys, std::ssize(fitted_rows_), n_).empty();
    rows_ = fitted_rows_;
    if (!is_whole()) rows_.resize(std::min(sample_size_, std::ssize(rows_)));
    std::map<std::uint64_t, int> places;
    for (const Index row : rows_) places.emplace(keys[row], places.size());
    for (const Index row : known_rows_for_plan(keys, options_.known)) {
      if (places.emplace(keys[row], places.size()).second) rows_.push_back(row);
    }
    if (is_whole() || !options_.known.empty()) {
      input_ = {std::vector<int>(keys.size(), kRejected), rows_};
      for (std::size_t i = 0; i < keys.size(); ++i) {
        if (const auto place = places.find(keys[i]); place != places.end())
          input_.of_point[i] = place->second;
      }
    }
    PointMap& map = plan_->coding.map;
    map = suits_sparse(points_, rows_, options_) ? fit_sparse_features(points_, fitted_rows_)
                                                 : fit_features(points_, rows_, options_, true);
    features_.emplace(map, points_, rows_, has_missing_);
    // A few sparse rows share too few columns to show the directions, and many cost little.
    if (map.is_sparse() && fitted_rows_ != rows_)
      more_features_.emplace(map, points_, fitted_rows_, has_missing_);
    sample_.emplace((more_features_ ? more_features_ : features_)->points(), map.widths(),
                    options_.parameters.rank, options_.seed);
    // Many groups need room to lie apart. The sample's size tells their number, also to `like`.
    const Index more_groups = (sample_size_ - kSamplePoints) / kSamplePointsPerGroup;
    sample_->directions =
        std::min(kMostDirections, sample_->directions + kDirectionsPerGroup * more_groups);
  }

  std::shared_ptr<View> view_of(const Candidate& candidate) {
    auto view = std::make_shared<View>(
        View{find_space(candidate.space).fit(*sample_, candidate.whitening)});
    Neighbourhoods& near = view->near = Neighbourhoods(
        coordinates_in(view->space, features_->points()), view->space, options_.seed);
    if (is_whole()) {
      near.counts.setZero();
      for (const int node : input_.spread(near.nodes.of_point)) {
        if (node != kRejected) ++near.counts[node];
      }
    }
    view->neighbours = std::max(kLeastSampleNeighbours, options_.parameters.neighbours.value_or(0));
    for (const Evidence& one : options_.like) {
      if (same_space(one.candidate, candidate) && is_whole())
        view->neighbours = std::max(view->neighbours, one.neighbours);
    }
    for (const auto& round : rounds_) {
      for (const Comparison& comparison : round) {
        if (comparison.candidates[0].space != candidate.space || options_.parameters.neighbours)
          continue;
        view->neighbours = std::max(view->neighbours, neighbours_of(comparison));
      }
    }
    near.search(view->neighbours, options_.seed);
    view->resolution = near.resolution();
    near.merge_near_copies(view->resolution, options_.seed);
    return view;
  }

  /// The round's comparisons, with no more whitening than the sample can bear.
  std::vector<Comparison> bearable(const std::vector<Comparison>& round, bool needed) {
    std::vector<Comparison> kept;
    for (Comparison comparison : round) {
      if (plan_->k > 0 && n_ / plan_->k > comparison.largest_group && !(needed && kept.empty()))
        continue;
      const int wanted = comparison.candidates[0].whitening;
      int whitening = wanted > 0 ? sample_->bearable_whitening(wanted) : 0;
      if (wanted > 0 && whitening == 0 && !(needed && kept.empty())) continue;
      if (wanted > 0 && whitening == 0)
        whitening = static_cast<int>(std::max<Index>(1, sample_->rays().values.size()));
      for (Candidate& candidate : comparison.candidates) candidate.whitening = whitening;
      if (std::ranges::count(kept, comparison.candidates, &Comparison::candidates) == 0)
        kept.push_back(std::move(comparison));
    }
    return kept;
  }

  [[nodiscard]] std::vector<Comparison> for_counting(const DataKind& kind) const {
    std::vector<Comparison> counted;
    for (const auto& round : rounds_) {
      const bool whitened_too = kind.signless && &round != &rounds_.back();
      std::ranges::copy_if(round, std::back_inserter(counted), [&](const Comparison& one) {
        return whitened_too || one.candidates[0].whitening == 0;
      });
    }
    return counted.empty() ? rounds_[0] : counted;
  }

  std::optional<Candidate> levelled_space() {
    for (const Comparison& comparison : bearable(rounds_.back(), false)) {
      if (comparison.candidates[0].whitening > 0) return comparison.candidates[0];
    }
    return std::nullopt;
  }

  void choose(Trial& trial) {
    const DataKind kind = kind_of(*sample_, repeats_, options_);
    plan_->piled = kind.piled;
    rounds_ = comparisons_for(kind, options_);
    if (!k_) {
      const GroupCounts found = count_groups_of_points(
          trial, kind, bearable(for_counting(kind), true), [&] { return levelled_space(); });
      plan_->summary.k_candidates = plan_->counts = found.counts;
      plan_->recount = !found.plain;
    }
    plan_->k = k_ ? *k_ : plan_->counts[0].k;
    const Known known = known_on(input_, options_);
    Weighing weighing(trial, plan_->k, options_.cut);
    if (!is_whole() && rounds_.size() == 1 && rounds_[0].size() == 1 && known.count == 0) {
      // With nothing to choose between, the sample has nothing to tell.
      plan_->comparisons.emplace_back(0, bearable(rounds_[0], true)[0]);
      return;
    }
    for (const auto& round : rounds_) {
      const std::vector<Comparison> comparisons = bearable(round, plan_->comparisons.empty());
      const std::vector<double> doubts = weighing.compare(comparisons);
      for (std::size_t c = 0; c < doubts.size(); ++c)
        plan_->comparisons.emplace_back(doubts[c], comparisons[c]);
      clear_ = known.count == 0 &&
               (weighing.is_clear() || (weighing.has_far_lead() && &round != &rounds_.back()));
      if (clear_) break;
    }
    if (weighing.is_clear()) plan_->recount = false;
    plan_->evidence = weighing.evidence();
    if (known.count > 0) steer_by_known(trial, known, plan_->evidence);
  }

  /// Keeps the leading space, and what is worth running in it.
  void plan_for_all(Trial& trial) {
    const Candidate leader = plan_->evidence.empty() ? plan_->comparisons[0].second.candidates[0]
                                                     : heaviest_space(plan_->evidence);
    const View& view = *trial.view(leader);
    plan_->sample = sample_size_;
    PointCoding& coding = plan_->coding;
    coding.map.space = view.space;
    plan_->resolution = view.resolution;
    refit_space();

    auto& comparisons = plan_->comparisons;
    std::erase_if(comparisons, [&](const auto& entry) {
      return !same_space(entry.second.candidates[0], leader);
    });
    std::ranges::stable_sort(comparisons, {}, [](const auto& entry) { return entry.first; });
    const Comparison local = local_comparison(leader, options_);
    if (!options_.like.empty()) {
      std::erase_if(plan_->evidence, [&](const Evidence& one) {
        return one.weight == 0 || !same_space(one.candidate, leader);
      });
      coding.searched = std::max(1, plan_->evidence[0].neighbours);
    } else {
      if (plan_->piled || (clear_ && !plan_->recount)) {
        comparisons.resize(1);
        keep_one_cut(comparisons[0].second);
      } else if (std::ranges::count(local.eligible, true) > 0) {
        // Near neighbours gain most from more points, whatever the sample made of them.
        const double least = comparisons[0].first;
        std::erase_if(comparisons, [&](const auto& entry) {
          return entry.second.party == local.party || entry.first > kKeptDoubt * least;
        });
        comparisons.insert(comparisons.begin(), {0, local});
      }
      for (const auto& [doubt, comparison] : comparisons) {
        const int wanted = neighbours_of(comparison);
        const bool alone = comparison.candidates.size() == 1;
        coding.searched = std::max(coding.searched,
                                   alone ? wanted : static_cast<int>(kNeighboursOfMany * wanted));
      }
    }
    coding.searched = options_.parameters.neighbours.value_or(coding.searched);
    const Candidate& first = comparisons.empty() ? leader : comparisons[0].second.candidates[0];
    const bool modelled = !first.graph.empty() && find_graph(first.graph).fit > 0;
    coding.local = find_graph(modelled ? first.graph : "even")
                       .settings(view.space.metric, n_ / plan_->k, options_.parameters);
    require_room(n_, coding.map.dimension(), coding.searched, plan_->k);
  }

  /// Where the cuts agreed on the sample, one serves for all points: k-means if it is among them,
  /// being much the quickest, or else the first.
  void keep_one_cut(Comparison& comparison) const {
    fit_to_groups(comparison, plan_->k, options_.cut);
    std::optional<Candidate> kept;
    for (std::size_t i = 0; i < comparison.candidates.size(); ++i) {
      const Candidate& one = comparison.candidates[i];
      if (comparison.eligible[i] && (!kept || (one.graph.empty() && plan_->k <= kMostSureMeans)))
        kept = one;
    }
    if (kept) comparison = {{*kept}, {true}};
  }

  void refit_space() {
    PointMap& map = plan_->coding.map;
    if (map.is_sparse() || map.space.metric == Metric::angular ||
        map.space.projection.size() == 0 || fitted_rows_.size() < 2 * rows_.size())
      return;
    refit_projection(map.space, std::ssize(fitted_rows_), [&](Index first, Index count) {
      const std::vector<Index> rows(fitted_rows_.begin() + first,
                                    fitted_rows_.begin() + first + count);
      return unprojected(map.space, Preprocessed(map, points_, rows, has_missing_).points());
    });
  }

  const Points& points_;
  bool has_missing_;
  Index n_;
  const ClusterOptions& options_;
  std::optional<int> k_;
  Index sample_size_;
  std::unique_ptr<FittedPlan> plan_ = std::make_unique<FittedPlan>();
  std::vector<Index> fitted_rows_;
  std::vector<Index> rows_;  ///< The sample.
  Nodes input_;              ///< Where each of the points is in the sample.
  std::optional<Preprocessed> features_;
  std::optional<Preprocessed> more_features_;
  std::optional<SpaceSample> sample_;
  Rounds rounds_;
  bool repeats_ = false;
  bool clear_ = false;
};

}  // namespace

std::unique_ptr<FittedPlan> fit_plan(const Points& points, bool has_missing, Index n,
                                     const ClusterOptions& options) {
  return Planner(points, has_missing, n, options).plan();
}

void record_features(const PointMap& map, bool has_missing, const ClusterOptions& options,
                     Summary& summary) {
  if (has_missing) {
    summary.notes.emplace_back(map.is_sparse()
                                   ? "missing entries were taken for zeros, as most entries are"
                                   : "missing entries were filled from a low-rank model");
  }
  summary.set("features", map.strokes ? "strokes" : "raw");
  if (options.image_shape && !map.strokes) {
    summary.notes.emplace_back(
        "the images were compared as raw pixels; for handwriting and line shapes, "
        "--features strokes is far more accurate");
  }
}

}  // namespace lnrsi
