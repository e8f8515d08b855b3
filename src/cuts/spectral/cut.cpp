#include <algorithm>
#include <vector>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "cuts/nearness.hpp"
#include "cuts/spectral/spectral.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/kmeans.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {
namespace {

constexpr int kRandomCutStarts = 3;
constexpr Index kEmbeddingRowsPerTask = 8192;

/// Ideal groups lie along k orthogonal directions. Column-pivoted QR picks one row from each, and
/// the nearest orthogonal matrix to those rows gives the directions (Damle, Minden and Ying, 2019).
MatrixF pivoted_directions(const ConstRef<float>& vectors) {
  const Index n = vectors.rows();
  const Index k = vectors.cols();
  VectorF unexplained(n);
  std::vector<Index> leaders(pieces_for(n, kEmbeddingRowsPerTask));
  MatrixF pivots(k, k);
  MatrixF basis(k, k);
  for (Index c = 0; c < k; ++c) {
    parallel_blocks(n, kEmbeddingRowsPerTask, [&](Index first, Index count) {
      Index leader = first;
      for (Index i = first; i < first + count; ++i) {
        const float along = c == 0 ? 0 : vectors.row(i).dot(basis.row(c - 1));
        unexplained[i] = c == 0 ? vectors.row(i).squaredNorm() : unexplained[i] - along * along;
        if (unexplained[i] > unexplained[leader]) leader = i;
      }
      leaders[first / kEmbeddingRowsPerTask] = leader;
    });
    basis.row(c) = pivots.row(c) =
        vectors.row(std::ranges::max(leaders, {}, [&](Index i) { return unexplained[i]; }));
    for (Index b = 0; b < c; ++b) basis.row(c) -= basis.row(c).dot(basis.row(b)) * basis.row(b);
    basis.row(c).normalize();
  }
  const Svd<float> svd = thin_svd(pivots);
  return times(svd.left, svd.right);
}

}  // namespace

Labels cut_spectrum(const Spectrum& spectrum, int k, std::uint64_t seed) {
  if (spectrum.components >= k)
    return renumber(merged_pieces(spectrum.component, k, nullptr, seed));
  Labels labels = spectrum.component;
  k = std::min(k, static_cast<int>(spectrum.vectors.cols()));
  if (k == 0) return labels;
  std::vector<int> connected;
  connected.reserve(labels.size());
  for (int i = 0; i < std::ssize(labels); ++i) {
    if (labels[i] != kRejected) connected.push_back(i);
  }
  // Unit rows take each point's degree out of its position (Ng, Jordan and Weiss, 2001).
  auto directions = on_huge_pages<MatrixF>(std::ssize(connected), k);
  parallel_each(directions.rows(), kEmbeddingRowsPerTask, [&](Index i) {
    directions.row(i) = spectrum.vectors.row(connected[i]).head(k).stableNormalized();
  });
  const KMeans groups = kmeans(directions, k,
                               {.starts = kRandomCutStarts,
                                .guess = pivoted_directions(spectrum.vectors.leftCols(k)),
                                .seed = seed});
  for (std::size_t i = 0; i < connected.size(); ++i) labels[connected[i]] = groups.labels[i];
  return renumber(std::move(labels));
}

}  // namespace lnrsi
