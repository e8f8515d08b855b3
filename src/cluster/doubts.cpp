#include "cluster/doubts.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/ending.hpp"
#include "cuts/communities.hpp"
#include "cuts/piles.hpp"
#include "linalg/sparse.hpp"
#include "select/lines.hpp"
#include "select/plainness.hpp"

namespace lnrsi {
namespace {

/// Below this agreement, a fifth or more of the labels were wrong on the data that we tuned on.
constexpr double kLowAgreement = 0.65;
/// Cuts of a plain cloud into more groups than this never agree, so it needs no test of its own.
constexpr int kMostPlainGroups = 25;
/// A cut that leaves less than this between its groups, against chance, is no accident.
constexpr double kSurelyApart = 0.01;
/// Another number of groups is a rival if it is this many times larger or smaller, with this share
/// of the score.
constexpr double kOtherCount = 1.5;
constexpr double kRivalScore = 0.97;
constexpr std::size_t kSizesListed = 8;

/// Groups of a few distinct points must have their neighbours in other groups.
bool are_tiny(const Labels& labels) { return 4 * Index{count_groups(labels)} > std::ssize(labels); }

std::string describe_pieces(const std::vector<Index>& sizes) {
  std::string list;
  for (std::size_t i = 0; i < std::min(kSizesListed, sizes.size()); ++i)
    list += text(i > 0 ? ", " : "", sizes[i]);
  return text(sizes.size(), " components, of ", list,
              sizes.size() > kSizesListed ? " and fewer" : "", " distinct points");
}

}  // namespace

VectorF confidence_in(const Labels& labels, const VectorF& support, const Graph& affinity) {
  if (are_tiny(labels)) return support;
  // A point amid doubtful neighbours is doubtful itself.
  const VectorF own = support.cwiseProduct(staying_shares(affinity, labels));
  VectorF confidence = own;
  parallel_each(affinity.rows(), kGraphBlock, [&](Index i) {
    double degree = 0;
    double backing = 0;
    for (Graph::InnerIterator edge(affinity, i); edge; ++edge) {
      degree += edge.value();
      backing += labels[edge.index()] == labels[i] ? edge.value() * own[edge.index()] : 0;
    }
    if (degree > 0) confidence[i] = static_cast<float>((support[i] + backing / degree) / 2);
  });
  return confidence;
}

void record_doubts(const Labels& labels, const VectorF& confidence, int k, const View& view,
                   const CutGraph& cut, bool may_be_plain, std::uint64_t seed, Summary& summary) {
  const auto warn = [&](const auto&... pieces) {
    summary.warn(WarningKind::groups, text(pieces...));
  };
  double agreement = confidence.size() > 0 ? confidence.cast<double>().mean() : 1;
  const Division division = division_of(cut.graph.affinity, labels);
  const bool apart =
      k == 1 || are_tiny(labels) || division.leaving <= kSurelyApart * division.by_chance;
  const auto is_one_plane = [&] {
    return k > 1 && k <= kMostCountedLines && cut.piece_sizes.size() == 1 &&
           count_lines(view.positions(), seed) == 1;
  };
  const auto is_plain = [&] {
    return !apart && may_be_plain && k <= kMostPlainGroups && view.near.size() > 0 &&
           are_plain(view.positions(), Labels(labels.size()), k, seed);
  };
  if (cut.shattered && k > 1) {
    warn("the graph falls into ", describe_pieces(cut.piece_sizes), ", which were merged into ", k,
         " groups by ", view.near.size() > 0 ? "nearness" : "size", "; try -k ",
         cut.piece_sizes.size(), ", or link each point to more neighbours");
  } else if (is_one_plane() || is_plain()) {
    agreement = std::min(agreement, kLowAgreement) / 2;
    warn("the points show no clear split into ", k,
         " groups: one plain cloud would divide as well; try other features, or leave out -k");
  } else if (!apart && agreement < kLowAgreement) {
    warn("the points show no clear split into ", k, " groups: different cuts disagree (agreement ",
         std::setprecision(2), agreement,
         "); try a level of --tree, a few --known labels, or other features");
  }
  summary.agreement = agreement;

  if (cut.spectrum && cut.spectrum->convergence.status > Status::planned_stop) {
    summary.warn(WarningKind::convergence,
                 text("the eigen-solver did not converge (residual ",
                      cut.spectrum->convergence.primal_residual, "); try --cut tree"));
  }
}

void record_pile_doubts(const VectorF& confidence, int k, const View& view, Summary& summary) {
  const int piles = std::min(k, count_piles(view.positions(), view.near.near));
  summary.agreement = confidence.dot(view.near.counts) / view.near.counts.sum() * piles / k;
  if (summary.agreement >= kLowAgreement) return;
  summary.warn(WarningKind::groups, text("the points show no clear split into ", k,
                                         " groups: too few rows are far commoner than those like "
                                         "them; try more columns, or leave out -k"));
}

void record_counts(const std::vector<GroupCount>& counts, Summary& summary) {
  if (counts.empty()) return;
  summary.k_candidates = counts;
  const int k = counts[0].k;
  if (k == 1 && counts.size() > 1) {
    summary.notes.push_back(text(
        "the points divide no better than one plain cloud would; to divide them anyway, try -k ",
        counts[1].k));
  }
  const auto rival = std::ranges::find_if(counts, [&](const GroupCount& count) {
    return count.score > kRivalScore * counts[0].score &&
           std::abs(std::log(1.0 * count.k / k)) >= std::log(kOtherCount);
  });
  if (rival != counts.end()) {
    summary.warn(WarningKind::groups,
                 text("the number of groups is uncertain: ", rival->k, " fits almost as well as ",
                      k, "; compare the levels of --tree, or give -k"));
  }
}

}  // namespace lnrsi
