#include "motion/video/cell_graph.hpp"

#include <cmath>

#include "base/job.hpp"
#include "graphs/affinity.hpp"
#include "linalg/sparse.hpp"
#include "motion/video/evidence.hpp"
#include "motion/video/joined_sets.hpp"
#include "motion/video/tally.hpp"
#include "search/neighbours.hpp"

namespace lnrsi {
namespace {

constexpr int kLookAlikes = 10;
/// What a link weighs at best: for each pixel of border, for a whole cell that flows on, and for a
/// look-alike.
constexpr float kBorderWeight = 1.0F / kCellSide;
constexpr float kOnwardWeight = 4;
constexpr float kLookAlikeWeight = 0.8F;
/// The differences in colour, and in looks, at which a link falls to 1 / e of that.
constexpr float kColourScale = 10;
constexpr float kLooksScale = 6;
/// In looks, beside levels of colour: a factor of e in texture, and a pixel or a frame.
constexpr float kTextureLevels = 8;
constexpr float kDistanceLevels = 0.1F;
/// A link is halved when the evidence at one end, times the gap in defiance, is this.
constexpr float kPartingEvidence = 0.25F;

/// The pull of a cell's own evidence, beside links that weigh several units in all.
constexpr float kOwnEvidenceWeight = 0.15F;
/// The rim of the picture is this many times as likely to be scenery.
constexpr float kRimOdds = 3;
constexpr int kSpreadingSweeps = 14;
/// A frame's threshold, as a share of the score that splits it best.
constexpr float kShareOfSplit = 0.85F;
/// A score must reach this, however little else in the frame does.
constexpr float kLeastMovingScore = 0.04F;
/// A blob that reaches this score moves, however much more the others have.
constexpr float kSureScore = 0.15F;

/// Colour, texture, place and time, scaled for Euclidean distance.
MatrixF looks_of(const Window& window) {
  const Index count = window[0]->cells.count();
  MatrixF looks(count * std::ssize(window), 8);
  for (Index t = 0; t < std::ssize(window); ++t) {
    const Cells& cells = window[t]->cells;
    looks.middleRows(t * count, count) << cells.colours.leftCols<3>(),
        kTextureLevels * cells.slopes.array().log1p().matrix(), kDistanceLevels * cells.places,
        VectorF::Constant(count, kDistanceLevels * t);
  }
  return looks;
}

/// From 0 to 1. A cell that clearly moves is no part of a still one, however alike they look.
float moving_together(const View& here, Index cell, const View& there, Index other) {
  const float sure = std::max(here.evidence[cell], there.evidence[other]);
  const float parting =
      sure * std::abs(here.defiance[cell] - there.defiance[other]) / kPartingEvidence;
  return 1 / (1 + parting * parting * parting);
}

/// Clears each blob of moving cells that nowhere rises well above the frame's threshold.
void drop_faint_blobs(View& view, const VectorF& scores, float threshold) {
  JoinedSets blobs(view.cells.count());
  for_each_entry(view.cells.borders, [&](Index a, Index b, float) {
    if (std::min(scores[a], scores[b]) > threshold) blobs.join(a, b);
  });
  VectorF peaks = scores;
  for (Index cell = 0; cell < scores.size(); ++cell) {
    peaks[blobs.root(cell)] = std::max(peaks[blobs.root(cell)], scores[cell]);
  }
  for (Index cell = 0; cell < scores.size(); ++cell) {
    if (scores[cell] > threshold && peaks[blobs.root(cell)] < std::min(2 * threshold, kSureScore)) {
      view.moving[cell] = 0.5F;
    }
  }
}

}  // namespace

Graph link_cells(const Window& window, std::uint64_t seed) {
  const MatrixF looks = looks_of(window);
  const Index total = looks.rows();
  const Index count = window[0]->cells.count();
  const Neighbours alike =
      NeighbourIndex(looks, Metric::euclidean, seed).of_rows(0, total, kLookAlikes);
  std::vector<SparseRows> by_view(window.size());
  parallel_for(std::ssize(window), [&](Index t) {
    const View& view = *window[t];
    const Index first = t * count;
    const auto alike_in_colour = [&](Index cell, Index other) {
      return std::exp(-(looks.row(first + cell).head<3>() - looks.row(other).head<3>()).norm() /
                      kColourScale);
    };
    const auto in_step = [&](Index cell, Index other) {
      return moving_together(view, cell, *window[other / count], other % count);
    };
    Tally links(count, total);
    for_each_entry(view.cells.borders, [&](Index a, Index b, float length) {
      links.add(a, first + b,
                kBorderWeight * length * alike_in_colour(a, first + b) * in_step(a, first + b));
    });
    for_each_entry(view.onward, [&](Index a, Index b, float share) {
      const Index next = first + count + b;
      if (next < total) links.add(a, next, kOnwardWeight * share * alike_in_colour(a, next));
    });
    for (Index cell = 0; cell < count; ++cell) {
      for (int rank = 0; rank < kLookAlikes; ++rank) {
        const int other = alike.indices(first + cell, rank);
        const float unlike = alike.distances(first + cell, rank) / kLooksScale;
        links.add(cell, other,
                  kLookAlikeWeight * std::exp(-unlike * unlike) * in_step(cell, other));
      }
    }
    take_over(by_view[t], links.sums());
  });
  const Graph one_way = assemble_graph(total, total, [&](Index node, const auto& emit) {
    for (SparseRows::InnerIterator link(by_view[node / count], node % count); link; ++link) {
      emit(link.index(), link.value());
    }
  });
  by_view.clear();
  return symmetrised(one_way);
}

void spread_evidence(const Window& window, const Graph& links, Index first) {
  const Index count = window[0]->cells.count();
  VectorF pulls(links.rows());
  VectorF totals = links * VectorF::Ones(links.rows());
  for (Index node = 0; node < links.rows(); ++node) {
    const View& view = *window[node / count];
    const float own = view.evidence[node % count];
    pulls[node] = kOwnEvidenceWeight * own;
    totals[node] += pulls[node] + kOwnEvidenceWeight * (1 - own) *
                                      (view.cells.is_on_rim(node % count) ? kRimOdds : 1);
  }
  // Gauss-Seidel, forwards and backwards in time by turns.
  VectorF scores = pulls / kOwnEvidenceWeight;
  for (int sweep = 0; sweep < kSpreadingSweeps; ++sweep) {
    check_interrupt();
    for (Index step = 0; step < scores.size(); ++step) {
      const Index node = sweep % 2 == 0 ? step : scores.size() - 1 - step;
      scores[node] = (pulls[node] + links.row(node).dot(scores)) / totals[node];
    }
  }
  parallel_for(std::ssize(window) - first, [&](Index i) {
    View& view = *window[first + i];
    const VectorF own = scores.segment((first + i) * count, count);
    const float threshold =
        std::clamp(kShareOfSplit * best_split(own), kLeastMovingScore, kSureScore);
    view.moving = (own.array() / threshold - 0.5F).max(0).min(1);
    drop_faint_blobs(view, own, threshold);
  });
}

}  // namespace lnrsi
