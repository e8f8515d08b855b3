#include "base/checks.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <utility>

#include "base/job.hpp"
#include "base/parameter_list.hpp"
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
  const auto check = [&](Index row, Index column, double value) {
    if (std::isfinite(value)) return;
    any_missing = true;
    if (std::isnan(value) && missing == Missing::allowed) return;
    throw InputError(
        text("row ", row + 1, ", column ", column + 1, " (counted from 1) is ",
             std::isnan(value) ? "NaN, and missing entries are not supported here" : "infinite"));
  };
  const Index rows_per_block = 1 + kEntriesPerCheck / points.entries_per_row();
  parallel_blocks(points.rows(), rows_per_block, [&](Index first, Index count) {
    if (points.is_sparse()) {
      for (Index i = first; i < first + count; ++i) {
        const auto [columns, values] = points.entries(i);
        for (std::size_t e = 0; e < values.size(); ++e) check(i, columns[e], values[e]);
      }
      return;
    }
    const Matrix block = points.middle_rows(first, count).copy<double>();
    if (std::isfinite(block.sum())) return;
    for (Index i = 0; i < block.size(); ++i) {
      check(first + i / block.cols(), i % block.cols(), block.data()[i]);
    }
  });
  return any_missing;
}

void check_k(std::optional<int> k, Index n) {
  check_range(
      "k", k, [&](int v) { return v >= 1 && v <= n; },
      text("from 1 to ", n, ", the number of points"));
}

void check_labels(const Labels& labels, Index n) {
  if (std::ssize(labels) != n ||
      std::ranges::any_of(labels, [](int label) { return label < kRejected; })) {
    throw InputError(text("the ", n, " points need one label each, from 0, or -1 for none"));
  }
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

void refuse_option(std::string_view option, std::string_view user) {
  throw InputError(text("the option ", option, " does not apply to ", user));
}

void check_usable(const Parameters& parameters, const std::vector<std::string>& usable,
                  std::string_view user) {
  for_each_parameter(parameters, [&](std::string_view name, const auto& value) {
    if (std::ranges::count(usable, name) == 0) refuse_given(value, name, user);
  });
}

}  // namespace lnrsi
