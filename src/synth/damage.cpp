#include "synth/damage.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/text.hpp"

namespace lnrsi {
namespace {

constexpr Index kRowsPerGenerator = 2048;
constexpr Index kSeedRange = std::numeric_limits<Index>::max();

void add_relative_noise(Matrix::RowXpr point, double size, Random& random) {
  const double deviation = size * point.stableNorm() / std::sqrt(point.size());
  for (double& value : point) value += deviation * random.normal();
}

struct ValueRange {
  double low = 0;
  double high = 0;

  double draw(Random& random) const { return std::lerp(low, high, random.uniform()); }
};

/// The block has the image's proportions.
void occlude(Matrix::RowXpr image, const Damage& damage, ValueRange range, Random& random) {
  const auto [height, width] = *damage.image_shape;
  const Index rows = std::max<Index>(1, std::lround(std::sqrt(damage.occlusion) * height));
  const Index cols = std::min<Index>(width, std::lround(damage.occlusion * image.size() / rows));
  const Index top = random.below(height - rows + 1);
  const Index left = random.below(width - cols + 1);
  for (Index y = top; y < top + rows; ++y) {
    for (Index x = left; x < left + cols; ++x) image[y * width + x] = range.draw(random);
  }
}

void replace_entries(Matrix& points, double share, Random& random,
                     const std::function<double(Random&)>& replacement) {
  if (share == 0) return;
  for_each_random_row(points.rows(), random, [&](Index row, Random& local) {
    for (double& value : points.row(row)) {
      if (local.uniform() < share) value = replacement(local);
    }
  });
}

}  // namespace

void check_between(std::string_view name, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw InputError(text(name, " is ", value, ", but must be from ", least, " to ", most));
}

void check_size(std::string_view name, double value) {
  if (value >= 0 && std::isfinite(value)) return;
  throw InputError(text(name, " is ", value, ", but must be finite and 0 or more"));
}

void check_damage(const Damage& damage, Index features) {
  check_size("noise", damage.noise);
  check_size("corruption", damage.corruption);
  check_between("corrupted-points", damage.corrupted_points, 0, 1);
  check_between("corrupted-entries", damage.corrupted_entries, 0, 1);
  check_between("occluded", damage.occluded, 0, 1);
  check_between("occlusion", damage.occlusion, 0, 1);
  check_between("outliers", damage.outliers, 0, 1);
  check_between("missing", damage.missing, 0, 1);
  if (!damage.image_shape) {
    if (damage.occluded > 0) throw InputError("occlusion needs the image shape; give image-shape");
    return;
  }
  check_pixels(*damage.image_shape, features);
}

std::vector<Index> share_of_rows(Index n, double share, Random& random) {
  if (share == 0) return {};
  return random.sample(n, std::llround(share * static_cast<double>(n)));
}

void for_each_random_row(Index rows, Random& random,
                         const std::function<void(Index, Random&)>& task) {
  const std::uint64_t seed = random.below(kSeedRange);
  parallel_blocks(rows, kRowsPerGenerator, [&](Index first, Index count) {
    Random local(seed + first);
    for (Index row = first; row < first + count; ++row) task(row, local);
  });
}

void apply_damage(Synthetic& data, const Damage& damage, Random& random) {
  Matrix& points = data.points;
  const Index n = points.rows();
  const ValueRange range{points.minCoeff(), points.maxCoeff()};
  const auto for_share = [&](double share, const std::function<void(Index, Random&)>& task) {
    std::vector<Index> rows = share_of_rows(n, share, random);
    for_each_random_row(std::ssize(rows), random,
                        [&](Index i, Random& local) { task(rows[i], local); });
    return rows;
  };

  for_share(damage.noise > 0 ? 1 : 0, [&](Index row, Random& local) {
    add_relative_noise(points.row(row), damage.noise, local);
  });
  const auto corrupted = for_share(damage.corrupted_points, [&](Index row, Random& local) {
    add_relative_noise(points.row(row), damage.corruption, local);
  });
  replace_entries(points, damage.corrupted_entries, random,
                  [&](Random& local) { return range.draw(local); });
  const auto occluded = for_share(damage.occluded, [&](Index row, Random& local) {
    occlude(points.row(row), damage, range, local);
  });
  std::ranges::set_union(corrupted, occluded, std::back_inserter(data.damaged));
  for_share(damage.outliers, [&](Index row, Random& local) {
    points.row(row) =
        points.row(row).stableNorm() * local.normal_matrix(1, points.cols()).normalized();
    data.labels[row] = kRejected;
  });
  replace_entries(points, damage.missing, random,
                  [](Random&) { return std::numeric_limits<double>::quiet_NaN(); });
}

Synthetic make_damaged(const Points& points, const Labels& labels, const Damage& damage,
                       std::uint64_t seed, const Execution& execution) {
  const Job job(execution);
  check_points(points, Missing::refused);
  check_damage(damage, points.cols());
  if (!labels.empty() && std::ssize(labels) != points.rows()) {
    throw InputError(text("there are ", labels.size(), " labels for ", points.rows(), " points"));
  }
  require_memory(8.0 * points.rows() * points.cols(), "a damaged copy of the points");
  Synthetic data{points.copy<double>(), labels.empty() ? Labels(points.rows(), 0) : labels};
  Random random(seed);
  apply_damage(data, damage, random);
  return data;
}

}  // namespace lnrsi
