#include <algorithm>
#include <array>
#include <limits>

#include "base/checks.hpp"
#include "base/choices.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "synth/damage.hpp"

namespace lnrsi {
namespace {

// In the order of the enumeration.
constexpr std::array kArrangementNames{"random", "independent", "dependent", "intersecting"};

Index total_dimension(const SubspaceOptions& options) {
  return static_cast<Index>(options.k) * options.dimension;
}

void check_subspace_options(const SubspaceOptions& options) {
  constexpr double kMost = std::numeric_limits<int>::max();
  check_between("points", options.points, 1, kMost);
  check_k(options.k, options.points);
  check_between("features", options.features, 1, kMost);
  check_between("dimension", options.dimension, 1, options.features);
  check_damage(options.damage, options.features);
  if (options.arrangement == Arrangement::independent &&
      total_dimension(options) > options.features) {
    throw InputError(text(options.k, " independent subspaces of dimension ", options.dimension,
                          " need at least ", total_dimension(options), " features, but there are ",
                          options.features));
  }
  if (options.arrangement == Arrangement::dependent && options.k < 3) {
    throw InputError("two subspaces are dependent only if they intersect; ask for intersecting");
  }
  if (options.arrangement == Arrangement::intersecting) {
    check_between("shared", options.shared, 1, options.dimension - 1);
  }
}

/// An orthonormal basis for each subspace.
std::vector<Matrix> random_bases(const SubspaceOptions& options, Random& random) {
  const Index shared = options.arrangement == Arrangement::intersecting ? options.shared : 0;
  const Matrix common = random.normal_matrix(shared, options.features);
  Matrix host;
  if (options.arrangement == Arrangement::dependent) {
    const Index span = std::max<Index>(total_dimension(options) / 2, 2 * options.dimension);
    host = random.normal_matrix(std::min<Index>(span, options.features), options.features);
    orthonormalise_rows(host);
  }
  std::vector<Matrix> bases(options.k);
  for (Matrix& basis : bases) {
    check_interrupt();
    basis = host.size() == 0 ? random.normal_matrix(options.dimension, options.features)
                             : times(random.normal_matrix(options.dimension, host.rows()), host);
    basis.topRows(shared) = common;
    orthonormalise_rows(basis);
  }
  return bases;
}

}  // namespace

std::string_view name(Arrangement value) {
  return kArrangementNames.at(static_cast<std::size_t>(value));
}

Arrangement parse_arrangement(std::string_view given) {
  return parse_choice<Arrangement>("arrangement", given, kArrangementNames);
}

Synthetic make_subspaces(const SubspaceOptions& options) {
  const Job job(options.execution);
  check_subspace_options(options);
  const Index n = options.points;
  require_memory(8 * (n + 2.0 * total_dimension(options)) * (options.features + 2.0),
                 text("generating ", n, " points x ", options.features, " features"));
  Random random(options.seed);
  const std::vector<Matrix> bases = random_bases(options, random);
  Synthetic data{Matrix(n, options.features), Labels(n)};
  for_each_random_row(n, random, [&](Index row, Random& local) {
    data.labels[row] = static_cast<int>(row * options.k / n);
    auto point = data.points.row(row);
    point.setZero();
    for (const auto& direction : bases[data.labels[row]].rowwise()) {
      point += local.normal() * direction;
    }
    point.normalize();
  });
  apply_damage(data, options.damage, random);
  return data;
}

}  // namespace lnrsi
