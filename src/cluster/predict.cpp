#include <algorithm>
#include <numeric>

#include "base/checks.hpp"
#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/columns.hpp"
#include "cluster/model.hpp"
#include "features/pixels.hpp"
#include "features/row_keys.hpp"
#include "lnrsi/model.hpp"

namespace lnrsi {
namespace {

/// A query this much nearer to one exemplar than to the farthest neighbour is that exemplar.
constexpr float kCoincident = 1e-4F;
constexpr float kLeastConfidence = 0.05F;
constexpr Index kVoteBlock = 1024;
/// Points are labelled in parts of this many, which bounds the memory.
constexpr Index kPredictedRows = 1U << 17U;

/// Each exemplar gives its group its weight, as far as its own label is sure, and spreads the rest
/// over all groups.
class Voting {
 public:
  Voting(const Model& model, const LocalOptions& local)
      : model_(model),
        local_(local),
        groups_(model.groups()),
        places_(places_among(model.labels, groups_)),
        index_(model.exemplars, local.metric, 0) {}

  [[nodiscard]] Index groups() const { return std::ssize(groups_); }

  void label(const MatrixF& queries, Index first, Prediction& out) const {
    const int count = static_cast<int>(std::min<Index>(local_.neighbours, model_.exemplars.rows()));
    const Neighbours near = index_.of_queries(queries, count);
    MatrixF weights = represent_locally(queries, model_.exemplars, near.indices, local_).weights;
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
      if (model_.reach.size() > 0 && near.distances(i, 0) > model_.reach[near.indices(i, 0)])
        out.labels[first + i] = kRejected;
      if (out.probabilities.size() == 0) return;
      out.probabilities.row(first + i).setConstant(even);
      for (Index j = 0; j < count; ++j) out.probabilities(first + i, place(j)) += shares[j] / total;
    });
  }

 private:
  const Model& model_;
  LocalOptions local_;
  Labels groups_;
  Labels places_;
  NeighbourIndex index_;
};

}  // namespace

Prediction predict_in_full(const Model& model, const Points& given, const PredictOptions& options) {
  const Job job(options.execution);
  const PointCoding coding = checked_coding(model);
  Prediction out;
  const bool has_missing = check_points(given, Missing::allowed);
  const MatchedColumns matched(given, options.columns, model.columns, coding.map.columns,
                               out.summary);
  const Index n = given.rows();
  std::optional<Pixels> pixels;
  if (options.pixels) pixels = pixels_in_context(matched.points(), *options.pixels);
  const Points points = pixels ? Points(pixels->points) : matched.points();

  const Voting voting(model, coding.local);
  const double per_part = 4.0 * model.exemplars.cols() + 16.0 * coding.local.neighbours;
  const Index kept = options.keep_probabilities ? voting.groups() : 0;
  require_memory(4.0 * n * (3 + kept) + per_part * std::min(n, kVoteBlock),
                 text("labelling ", n, " points"), "label them in smaller batches");
  const Index part =
      std::clamp(static_cast<Index>(memory_left() / 2 / per_part), kVoteBlock, kPredictedRows);
  out.labels.resize(points.rows());
  out.confidence.resize(points.rows());
  out.probabilities.resize(kept > 0 ? points.rows() : 0, kept);
  std::vector<char> novel(points.rows());
  for (Index first = 0; first < points.rows(); first += part) {
    const auto inspect = [&](Index at, const Points& block) {
      if (coding.novelty)
        std::ranges::copy(coding.novelty->tells(block), novel.begin() + first + at);
    };
    const Points rows = points.middle_rows(first, std::min(part, points.rows() - first));
    voting.label(map_points(coding.map, rows, has_missing, inspect), first, out);
  }
  for (Index i = 0; i < points.rows(); ++i) {
    if (!novel[i] && out.labels[i] != kRejected) continue;
    out.labels[i] = kRejected;
    out.confidence[i] = 0;
    if (kept > 0) out.probabilities.row(i).setConstant(1.0F / static_cast<float>(kept));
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
