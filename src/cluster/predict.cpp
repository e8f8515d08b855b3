#include <algorithm>
#include <numeric>

#include "base/checks.hpp"
#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/columns.hpp"
#include "cluster/model.hpp"
#include "cluster/subspace_rule.hpp"
#include "features/pixels.hpp"
#include "features/row_keys.hpp"
#include "linalg/tiles.hpp"
#include "lnrsi/model.hpp"

namespace lnrsi {
namespace {

/// A query this much nearer to one exemplar than to the farthest neighbour is that exemplar.
constexpr float kCoincident = 1e-4F;
constexpr float kLeastConfidence = 0.05F;
constexpr Index kVoteBlock = 1024;
/// Points are labelled in parts of this many, which bounds the memory.
constexpr Index kPredictedRows = 1U << 17U;

class Labeller {
 public:
  Labeller(const Model& model, const PointCoding& coding)
      : model_(model),
        coding_(coding),
        groups_(model.groups()),
        places_(places_among(model.labels, groups_)) {
    if (coding.by_subspaces) rule_.emplace(model);
    if (!rule_ || rejects()) index_.emplace(model.exemplars, coding.local.metric, 0);
  }

  [[nodiscard]] Index groups() const { return std::ssize(groups_); }
  [[nodiscard]] int neighbours() const {
    return static_cast<int>(std::min<Index>(coding_.local.neighbours, model_.exemplars.rows()));
  }

  /// Fills the rows of `out` from `first` on.
  void label(const MatrixF& queries, const std::vector<char>& novel, Index first,
             Prediction& out) const {
    const Neighbours near =
        index_ ? index_->of_queries(queries, rule_ ? 1 : neighbours()) : Neighbours();
    rule_ ? follow_rule(queries, first, out) : vote(queries, near, first, out);
    const float even = 1.0F / static_cast<float>(groups());
    parallel_each(queries.rows(), kVoteBlock, [&](Index i) {
      // Such as a text without one word that the model knows.
      const bool blank = coding_.map.space.directions && queries.row(i).isZero(0);
      const bool far =
          novel[i] ||
          (rejects() && (blank || near.distances(i, 0) > model_.reach[near.indices(i, 0)]));
      if (!far && !blank) return;
      if (far) out.labels[first + i] = kRejected;
      out.confidence[first + i] = far ? 0 : even;
      if (out.probabilities.size() > 0) out.probabilities.row(first + i).setConstant(even);
    });
  }

 private:
  [[nodiscard]] bool rejects() const { return model_.reach.size() > 0; }

  void follow_rule(const MatrixF& queries, Index first, Prediction& out) const {
    parallel_blocks(queries.rows(), kRowTile, [&](Index at, Index count) {
      const MatrixF found = rule_->probabilities(queries.middleRows(at, count));
      for (Index i = 0; i < count; ++i) {
        Index best = 0;
        out.confidence[first + at + i] = found.row(i).maxCoeff(&best);
        out.labels[first + at + i] = groups_[best];
      }
      if (out.probabilities.size() > 0) out.probabilities.middleRows(first + at, count) = found;
    });
  }

  /// Each exemplar gives its group its weight, as far as its own label is sure, and spreads the
  /// rest over all groups.
  void vote(const MatrixF& queries, const Neighbours& near, Index first, Prediction& out) const {
    const int count = neighbours();
    MatrixF weights =
        represent_locally(queries, model_.exemplars, near.indices, coding_.local).weights;
    parallel_each(queries.rows(), kVoteBlock, [&](Index i) {
      auto shares = weights.row(i);
      // Eigen's sum would round by the row's address.
      const auto sum = [&] { return std::accumulate(shares.begin(), shares.end(), 0.0F); };
      if (near.distances(i, 0) <= kCoincident * near.distances(i, count - 1) || !(sum() > 0)) {
        shares = Eigen::RowVectorXf::Unit(count, 0);
      }
      const float total = sum();
      for (Index j = 0; j < count && model_.confidence.size() > 0; ++j) {
        shares[j] *= std::max(kLeastConfidence, model_.confidence[near.indices(i, j)]);
      }
      const float even = std::max(0.0F, 1 - sum() / total) / static_cast<float>(groups());
      const auto place = [&](Index j) { return places_[near.indices(i, j)]; };
      float most = 0;
      for (Index j = 0; j < count; ++j) {
        float votes = 0;
        for (Index l = j; l < count; ++l) votes += place(l) == place(j) ? shares[l] : 0;
        if (votes > most) out.labels[first + i] = groups_[place(j)];
        most = std::max(most, votes);
      }
      out.confidence[first + i] = std::min(1.0F, even + most / total);
      if (out.probabilities.size() == 0) return;
      out.probabilities.row(first + i).setConstant(even);
      for (Index j = 0; j < count; ++j) out.probabilities(first + i, place(j)) += shares[j] / total;
    });
  }

  const Model& model_;
  const PointCoding& coding_;
  Labels groups_;
  Labels places_;
  std::optional<SubspaceRule> rule_;
  std::optional<NeighbourIndex> index_;
};

}  // namespace

Prediction predict_in_full(const Model& model, const Points& points,
                           const PredictOptions& options) {
  const Job job(options.execution);
  const PointCoding coding = checked_coding(model);
  Prediction out;
  const bool has_missing = check_points(points, Missing::allowed);
  const MatchedColumns matched(points, options.columns, model.columns, coding.map.columns,
                               out.summary);
  const Index n = points.rows();
  std::optional<Pixels> pixels;
  if (options.pixels) pixels = pixels_in_context(matched.points(), *options.pixels);
  const Points used = pixels ? Points(pixels->points) : matched.points();

  const Labeller labeller(model, coding);
  const double per_part = 4.0 * model.exemplars.cols() + 16.0 * labeller.neighbours();
  const Index kept = options.keep_probabilities ? labeller.groups() : 0;
  require_memory(4.0 * n * (3 + kept) + per_part * std::min(n, kVoteBlock),
                 text("labelling ", n, " points"), "label them in smaller batches");
  const Index part =
      std::clamp(static_cast<Index>(memory_left() / 2 / per_part), kVoteBlock, kPredictedRows);
  out.labels.resize(used.rows());
  out.confidence.resize(used.rows());
  out.probabilities.resize(kept > 0 ? used.rows() : 0, kept);
  for (Index first = 0; first < used.rows(); first += part) {
    const Points rows = used.middle_rows(first, std::min(part, used.rows() - first));
    std::vector<char> novel(rows.rows());
    const auto inspect = [&](Index at, const Points& block) {
      if (coding.novelty) std::ranges::copy(coding.novelty->tells(block), novel.begin() + at);
    };
    labeller.label(map_points(coding.map, rows, has_missing, inspect), novel, first, out);
  }
  if (pixels) {
    out.labels = relabelled(pixels->row_of, out.labels);
    out.confidence = spread_rows(out.confidence, pixels->row_of, 0);
    if (kept > 0)
      out.probabilities =
          spread_rows(out.probabilities, pixels->row_of, 1.0F / static_cast<float>(kept));
  }
  return out;
}

Labels predict(const Model& model, const Points& points, const Execution& execution) {
  return predict_in_full(model, points, {.execution = execution}).labels;
}

}  // namespace lnrsi
