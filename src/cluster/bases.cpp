#include <algorithm>

#include "base/checks.hpp"
#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "features/filling.hpp"
#include "linalg/principal.hpp"
#include "linalg/scaling.hpp"
#include "lnrsi/cluster.hpp"

namespace lnrsi {
namespace {

constexpr Index kMostBasisPoints = 5000;
constexpr Index kMostBasisVectors = 128;

/// The number of singular values before their sharpest drop. `possible` is how many there would
/// be without exact dependence.
Index basis_dimension(const Vector& values, Index possible) {
  const Index count = values.size();
  if (count < possible || count < 2) return count;
  Index last = 0;
  // The smallest values of a nearly square matrix fall away by themselves, so drops count from
  // a floor.
  const Vector floored = values.array() + values[0] / 50;
  floored.head(count - 1).cwiseQuotient(floored.tail(count - 1)).maxCoeff(&last);
  return last + 1;
}

}  // namespace

std::vector<Matrix> group_bases(const Points& points, const Labels& labels,
                                const Execution& execution) {
  const Job job(execution);
  const bool has_missing = check_points(points, Missing::allowed);
  check_labels(labels, points.rows());
  const auto members = group_members(places_among(labels, labels_in_use(labels)));
  Index largest = 0;
  for (const auto& group : members)
    largest = std::max(largest, std::min(kMostBasisPoints, std::ssize(group)));
  require_memory(
      (12.0 * largest * thread_count() + 8.0 * kMostBasisVectors * members.size()) * points.cols(),
      text("the bases of groups with ", points.cols(), " features"));
  std::vector<Matrix> bases(members.size(), Matrix(0, points.cols()));
  parallel_for(std::ssize(members), [&](Index group) {
    std::vector<Index> rows = Random(0).sample(std::ssize(members[group]), kMostBasisPoints);
    for (Index& row : rows) row = members[group][row];
    Matrix data = points.copy<double>(rows);
    if (has_missing) fill_missing(fit_filling(data, 0), data);
    const Principal principal = principal_directions(unit_rows<float>(data), kMostBasisVectors, 0);
    const Index possible = std::min({data.rows(), data.cols(), kMostBasisVectors});
    bases[group] = principal.directions.topRows(basis_dimension(principal.values, possible));
  });
  return bases;
}

}  // namespace lnrsi
