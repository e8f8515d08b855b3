#include "base/checks.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <utility>

#include "base/job.hpp"
#include "base/text.hpp"

namespace lnrsi {
namespace {

constexpr Index kEntriesPerCheck = 1U << 15U;

template <typename Value, typename Test>
void check_range(std::string_view name, const std::optional<Value>& value, Test within,
                 const std::string& range) {
  if (!value || (std::isfinite(static_cast<double>(*value)) && within(*value))) return;
  throw InputError(text(name, " is ", *value, ", but must be ", range));
}

}  // namespace

bool check_points(const Points& points, Missing missing) {
  if (points.rows() < 1 || points.cols() < 1) {
    throw InputError(
        text("the data is empty: ", points.rows(), " points x ", points.cols(), " features"));
  }
  if (points.rows() > std::numeric_limits<int>::max()) {
    throw InputError(text("the data has ", points.rows(), " points, but the limit is ",
                          std::numeric_limits<int>::max()));
  }
  std::atomic<bool> any_missing = false;
  const Index rows_per_block = std::max<Index>(1, kEntriesPerCheck / points.cols());
  parallel_blocks(points.rows(), rows_per_block, [&](Index first, Index count) {
    const Matrix block = points.middle_rows(first, count).copy<double>();
    if (std::isfinite(block.sum())) return;
    for (Index i = 0; i < block.size(); ++i) {
      const double value = block.data()[i];
      if (std::isfinite(value)) continue;
      any_missing = true;
      if (std::isnan(value) && missing == Missing::allowed) continue;
      throw InputError(
          text("row ", first + i / block.cols() + 1, ", column ", i % block.cols() + 1,
               " (counted from 1) is ",
               std::isnan(value) ? "NaN, and missing entries are not supported here" : "infinite"));
    }
  });
  return any_missing;
}

void check_k(std::optional<int> k, Index n) {
  check_range(
      "k", k, [&](int v) { return v >= 1 && v <= n; },
      text("from 1 to ", n, ", the number of points"));
}

void check_pixels(ImageShape shape, Index d) {
  const double channels = double(d) / (double(shape.height) * double(shape.width));
  if (shape.height < 1 || (channels != 1 && channels != 3)) {
    throw InputError(text("the image shape is ", shape.height, "x", shape.width,
                          ", but each point has ", d, " features"));
  }
}

void check_parameters(const Parameters& p, Index n, Index d) {
  const auto not_negative = [](double v) { return v >= 0; };
  check_range("locality", p.locality, not_negative, "0 or more");
  check_range("clean", p.clean, not_negative, "0 or more");
  check_range("fit", p.fit, [](double v) { return v > 0; }, "more than 0");
  check_range(
      "neighbours", p.neighbours, [&](int v) { return v >= 1 && v < n; },
      text("from 1 to ", n - 1, " for ", n, " points"));
  check_range(
      "rank", p.rank, [&](int v) { return v >= 1 && v <= std::min(n, d); },
      text("from 1 to ", std::min(n, d), " for ", n, " points x ", d, " features"));
  check_range(
      "tolerance", p.tolerance, [](double v) { return v > 0 && v < 1; },
      "between 0 and 1, such as 1e-6");
  check_range("max-iterations", p.max_iterations, [](int v) { return v >= 1; }, "1 or more");
  check_range(
      "l1-ratio", p.l1_ratio, [](double v) { return v > 0 && v <= 1; },
      "more than 0 and at most 1");
}

void check_usable(const Parameters& p, std::initializer_list<std::string_view> usable,
                  std::string_view user) {
  const std::initializer_list<std::pair<std::string_view, bool>> given = {
      {"low-rank", p.low_rank.has_value()},
      {"solver", p.solver.has_value()},
      {"loss", p.loss.has_value()},
      {"locality", p.locality.has_value()},
      {"fit", p.fit.has_value()},
      {"clean", p.clean.has_value()},
      {"neighbours", p.neighbours.has_value()},
      {"rank", p.rank.has_value()},
      {"affine", p.affine.has_value()},
      {"tolerance", p.tolerance.has_value()},
      {"max-iterations", p.max_iterations.has_value()},
      {"l1-ratio", p.l1_ratio.has_value()},
      {"zero-diagonal", p.zero_diagonal.has_value()},
      {"unit-length", p.unit_length.has_value()}};
  for (const auto& [name, is_set] : given) {
    if (is_set && std::find(usable.begin(), usable.end(), name) == usable.end()) {
      throw InputError(text("the option ", name, " does not apply to ", user));
    }
  }
}

}  // namespace lnrsi
