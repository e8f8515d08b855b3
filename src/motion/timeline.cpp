#include "motion/timeline.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "graphs/affinity.hpp"
#include "linalg/sparse.hpp"
#include "motion/stitching.hpp"
#include "motion/stretch.hpp"

namespace lnrsi {
namespace {

using Span = Sightings::Span;

/// In lives of a typical track. A shot of up to two stretches is solved whole.
constexpr Index kStretchLives = 3;

struct Stretch {
  Index shot = 0;
  Span frames;
  std::vector<Index> rows;
  Grouping result;
  Labels sound;  ///< Its labels, with kRejected for the mistracked if they are to be rejected.
};

/// The life that the median sighting belongs to.
Index typical_life(const std::vector<Span>& lives) {
  std::vector<Index> lengths;
  lengths.reserve(lives.size());
  for (const Span& life : lives) lengths.push_back(life.length());
  std::ranges::sort(lengths);
  Index left = std::accumulate(lengths.begin(), lengths.end(), Index{0}) / 2;
  return std::max<Index>(
      2, *std::ranges::find_if(lengths, [&](Index length) { return (left -= length) <= 0; }));
}

/// The runs of frames in which some track leads from each to the next.
std::vector<Span> find_shots(const std::vector<Span>& lives, Index frames) {
  std::vector<Index> reach(frames);
  for (const Span& life : lives) reach[life.first] = std::max(reach[life.first], life.end);
  std::vector<Span> shots;
  for (Index frame = 0; frame < frames; ++frame) {
    if (reach[frame] - frame < 2) continue;
    if (shots.empty() || frame >= shots.back().end) shots.push_back({frame, frame});
    shots.back().end = std::max(shots.back().end, reach[frame]);
  }
  return shots;
}

std::vector<Stretch> plan_stretches(const std::vector<Span>& lives, Index frames) {
  const Index length = kStretchLives * typical_life(lives);
  std::vector<Stretch> stretches;
  for (Index shot = 0; const Span& span : find_shots(lives, frames)) {
    // Each starts in the middle of the last, so that one failure breaks no motion in two.
    const Index halves = span.length() <= 2 * length ? 2 : pieces_for(2 * span.length(), length);
    const auto edge = [&](Index half) { return span.first + half * span.length() / halves; };
    for (Index half = 0; half + 2 <= halves; ++half)
      stretches.push_back({shot, {edge(half), edge(half + 2)}});
    ++shot;
  }
  if (stretches.size() < 2) return {};
  for (Index track = 0; track < std::ssize(lives); ++track) {
    const Span life = lives[track];
    auto at = std::ranges::upper_bound(stretches, life.first, {},
                                       [](const Stretch& s) { return s.frames.end; });
    for (; at != stretches.end() && at->frames.first < life.end; ++at) at->rows.push_back(track);
  }
  return stretches;
}

bool shows_a_step(const Matrix& part) {
  const Index width = part.cols() - 2;
  return (part.leftCols(width) + part.rightCols(width)).array().isFinite().any();
}

void solve_stretch(const Sightings& sightings, MotionOptions options, Stretch& stretch) {
  const Matrix part = sightings.part(stretch.rows, stretch.frames);
  if (!shows_a_step(part)) {
    stretch.rows.clear();
    return;
  }
  if (options.k) options.k = std::min<Index>(*options.k, part.rows());
  take_over(stretch.result, segment_stretch(part, options));
  stretch.sound = stretch.result.labels;
  for (Index row = 0; options.outliers && row < part.rows(); ++row) {
    if (stretch.result.outlier_scores[row] > kMistrackedStrain) stretch.sound[row] = kRejected;
  }
}

/// A stretch, and a row in it.
using Home = std::pair<Index, Index>;

/// Each track's home is the stretch that holds it nearest to the middle, or -1.
std::vector<Home> find_homes(const std::vector<Stretch>& stretches,
                             const std::vector<Span>& lives) {
  std::vector<Home> homes(lives.size(), {-1, 0});
  const auto off_centre = [&](Index s, Index track) {
    return std::abs(stretches[s].frames.first + stretches[s].frames.end - lives[track].first -
                    lives[track].end);
  };
  for (Index s = 0; s < std::ssize(stretches); ++s) {
    for (Index row = 0; const Index track : stretches[s].rows) {
      if (homes[track].first < 0 || off_centre(s, track) < off_centre(homes[track].first, track))
        homes[track] = {s, row};
      ++row;
    }
  }
  return homes;
}

/// Each track's row of its home's graph.
Graph gathered(std::vector<Stretch>& stretches, const std::vector<Home>& homes,
               Graph Grouping::* graph) {
  Graph whole =
      assemble_graph(std::ssize(homes), std::ssize(homes), [&](Index track, const auto& emit) {
        if (homes[track].first < 0) return;
        const Stretch& home = stretches[homes[track].first];
        for (Graph::InnerIterator edge(home.result.*graph, homes[track].second); edge; ++edge) {
          emit(home.rows[edge.index()], edge.value());
        }
      });
  for (Stretch& stretch : stretches) take_over(stretch.result.*graph, {});
  return whole;
}

Summary summarise(const std::vector<Stretch>& stretches, bool has_k) {
  Summary summary{.settings = stretches[0].result.summary.settings,
                  .convergence = stretches[0].result.summary.convergence};
  summary.set("stretches", std::int64_t{std::ssize(stretches)});
  for (const Stretch& stretch : stretches) {
    const Summary& own = stretch.result.summary;
    for (std::size_t i = 0; i < own.warnings.size(); ++i) {
      const std::string& warning = own.warnings[i];
      const auto is_it = [&](const std::string& given) { return given.ends_with(warning); };
      if (std::ranges::any_of(summary.warnings, is_it)) continue;
      summary.warn(own.warning_kinds[i], text("first in frames ", stretch.frames.first + 1, " to ",
                                              stretch.frames.end, ": ", warning));
    }
  }
  if (stretches.back().shot > stretches[0].shot) {
    summary.notes.push_back(text("no track joins the ", stretches.back().shot + 1,
                                 " shots, so each was grouped on its own",
                                 has_k ? " and has the same numbers, by size" : ""));
  }
  return summary;
}

}  // namespace

Grouping segment_timeline(const Sightings& sightings, const MotionOptions& options) {
  const Points& tracks = sightings.tracks();
  std::vector<Stretch> stretches = plan_stretches(sightings.lives(), tracks.cols() / 2);
  Summary timing;
  as_stage("stretches", timing, [&] {
    parallel_for(std::ssize(stretches),
                 [&](Index i) { solve_stretch(sightings, options, stretches[i]); });
  });
  std::erase_if(stretches, [](const Stretch& stretch) { return stretch.rows.empty(); });
  if (stretches.empty()) {
    if (!tracks.is_sparse() && !sightings.marker()) return segment_stretch(tracks, options);
    return segment_stretch(sightings.dense(), options);
  }

  std::vector<StretchGroups> groups;
  groups.reserve(stretches.size());
  for (const Stretch& stretch : stretches)
    groups.push_back({stretch.shot, stretch.rows, stretch.sound});
  const std::vector<Labels> motions = stitch_groups(groups, options.k);
  const std::vector<Home> homes = find_homes(stretches, sightings.lives());
  Grouping result{.labels = Labels(tracks.rows(), kRejected),
                  .representation = gathered(stretches, homes, &Grouping::representation),
                  .affinity = symmetrised(gathered(stretches, homes, &Grouping::affinity)),
                  .outlier_scores = VectorF::Zero(tracks.rows()),
                  .summary = summarise(stretches, options.k.has_value()),
                  .confidence = VectorF::Zero(tracks.rows())};
  result.summary.stages = timing.stages;
  for (Index track = 0; track < tracks.rows(); ++track) {
    const auto [stretch, row] = homes[track];
    if (stretch < 0 || stretches[stretch].result.labels[row] == kRejected) continue;
    const Stretch& home = stretches[stretch];
    // A mistracked point's group may have no motion. Its score will reject it.
    result.labels[track] = home.sound[row] == kRejected ? 0 : motions[stretch][home.sound[row]];
    result.outlier_scores[track] = home.result.outlier_scores[row];
    result.confidence[track] = home.result.confidence[row];
  }
  return result;
}

}  // namespace lnrsi
