#include <algorithm>
#include <cmath>
#include <vector>

#include "base/job.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/distances.hpp"

namespace lnrsi {
namespace {

constexpr std::size_t kLinksPerPoint = 10;
/// Distances that were computed from squares or cosines miss zero by up to this share of the rest.
constexpr double kRoundingShare = 1e-3;

struct Link {
  int column;
  double distance;
};

/// Whether all the entries on one side of the diagonal are 0 or NaN.
bool fills_one_triangle(const Points& matrix) {
  if (matrix.is_sparse()) return false;
  const auto is_blank = [&](bool upper) {
    for (Index i = 1; i < matrix.rows(); ++i) {
      for (Index j = 0; j < i; ++j) {
        if (std::abs(upper ? matrix(j, i) : matrix(i, j)) > 0) return false;
      }
    }
    return true;
  };
  return is_blank(true) || is_blank(false);
}

/// A point's distances to the others.
std::vector<Link> distances_from(const Points& matrix, Index row, bool is_triangle) {
  std::vector<Link> links;
  if (matrix.is_sparse()) {
    const auto [columns, values] = matrix.entries(row);
    for (std::size_t e = 0; e < columns.size(); ++e) links.push_back({columns[e], values[e]});
  } else {
    links.reserve(matrix.cols());
    for (int j = 0; j < matrix.cols(); ++j) {
      const double stored = matrix(row, j);
      links.push_back(
          {j, is_triangle && !(std::abs(stored) > 0) ? std::fmax(stored, matrix(j, row)) : stored});
    }
  }
  double largest = 0;
  for (const Link& link : links) {
    if (std::isfinite(link.distance)) largest = std::max(largest, link.distance);
  }
  for (Link& link : links) {
    const double slack = kRoundingShare * largest;
    if (link.distance < -slack || (link.column == row && link.distance > slack)) {
      throw InputError(text("the distance at row ", row + 1, ", column ", link.column + 1,
                            " (counted from 1) is ", link.distance, ", but must be ",
                            link.column == row ? "0; is the matrix an affinity?" : "0 or more"));
    }
    if (link.distance < 0) link.distance = 0;
  }
  std::erase_if(
      links, [&](const Link& link) { return link.column == row || !std::isfinite(link.distance); });
  return links;
}

/// Keeps the nearest with all their ties, so that the order of the rows does not matter, and the
/// point's copies besides, so that those cannot form an island. Returns the farthest that is kept.
double keep_nearest(std::vector<Link>& links) {
  std::vector<double> apart;
  for (const Link& link : links) {
    if (link.distance > 0) apart.push_back(link.distance);
  }
  if (apart.empty()) return 0;
  const auto last = apart.begin() + static_cast<Index>(std::min(kLinksPerPoint, apart.size())) - 1;
  std::ranges::nth_element(apart, last);
  std::erase_if(links, [&](const Link& link) { return link.distance > *last; });
  links.shrink_to_fit();
  return *last;
}

/// Squared distances obey it too, once their roots are taken.
bool obeys_triangle_inequality(const Matrix& distances) {
  constexpr double kToleratedShare = 0.02;
  const Matrix roots = distances.cwiseSqrt();
  const Index count = roots.rows();
  double broken = 0;
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < i; ++j) {
      broken += (1 + kRoundingShare) * (roots.row(i) + roots.row(j)).minCoeff() < roots(i, j);
    }
  }
  return broken <= kToleratedShare * double(count * count) / 2;
}

/// What is left of an affinity after each point's own level is taken out has large positive
/// eigenvalues, one for each group. For distances they are negative. This is the sum of their
/// cubes, from -1 to 1.
double skew_of_spectrum(Matrix matrix) {
  const auto count = static_cast<double>(matrix.rows());
  const Vector sums = matrix.rowwise().sum();
  const Vector levels = (sums.array() - sums.sum() / (2 * (count - 1))) / (count - 2);
  const double size = matrix.norm();
  matrix.colwise() -= levels;
  matrix.rowwise() -= levels.transpose();
  matrix.diagonal().setZero();
  if (matrix.norm() <= 1e-6 * size) return 0;
  matrix.normalize();
  double cubes = 0;
  for (Index i = 0; i < matrix.rows(); ++i) {
    for (Index j = 0; j < i; ++j) cubes += 2 * matrix(i, j) * matrix.row(i).dot(matrix.row(j));
  }
  return cubes;
}

}  // namespace

Graph affinity_from_distances(const Points& distances, const Execution& execution) {
  const Job job(execution);
  const Index n = distances.rows();
  if (n != distances.cols() || n == 0) {
    throw InputError(text("a matrix of distances must be square and not empty, but this one is ", n,
                          " x ", distances.cols()));
  }
  require_memory(2. * sizeof(Link) * kLinksPerPoint * double(n), "linking the nearest points");
  const bool is_triangle = fills_one_triangle(distances);
  std::vector<std::vector<Link>> links(n);
  std::vector<double> reach(n);
  parallel_each(n, kGraphBlock / 8, [&](Index i) {
    links[i] = distances_from(distances, i, is_triangle);
    reach[i] = keep_nearest(links[i]);
  });
  return assemble_graph(n, n, [&](Index i, const auto& emit) {
    constexpr double kWeakest = 1e-3;  // An outlier stays attached to its nearest points.
    for (const auto& [j, distance] : links[i]) {
      const double other = reach[j] > 0 ? reach[j] : reach[i];
      const double spread = distance == 0 ? 0 : distance / reach[i] * (distance / other);
      emit(j, static_cast<float>(std::max(kWeakest, std::exp(-spread))));
    }
  });
}

void refuse_distances(const Points& affinity) {
  constexpr Index kSampledPoints = 96;
  const Index n = affinity.rows();
  if (n != affinity.cols() || n < 4) return;
  const std::vector<Index> rows = Random(0).sample(n, kSampledPoints);
  const Index count = std::ssize(rows);
  Matrix sample(count, count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j) {
      sample(i, j) = sample(j, i) =
          std::fmax(affinity(rows[i], rows[j]), affinity(rows[j], rows[i]));
    }
  }
  const double slack = kRoundingShare * sample.maxCoeff();
  if (!sample.allFinite() || sample.minCoeff() < -slack || sample.diagonal().maxCoeff() > slack ||
      2 * (sample.array() > 0).count() < count * (count - 1)) {
    return;
  }
  sample = sample.cwiseMax(0) / sample.maxCoeff();
  sample.diagonal().setZero();
  const double chance = 0.02 + 1.2 / double(count);  // Few points are skewed by chance.
  if (!obeys_triangle_inequality(sample) || skew_of_spectrum(sample) > -chance) return;
  throw InputError(
      "the matrix looks like distances, but in an affinity larger means more alike; add "
      "--distances (in Python, distances=True)");
}

}  // namespace lnrsi
