#include "lnrsi/profile.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/columns.hpp"

namespace lnrsi {
namespace {

/// Sums over some points, with one entry for each column, or for each value of a category.
struct Moments {
  Eigen::ArrayXd sum, squares, seen;
};

class Profiler {
 public:
  Profiler(const Points& points, const Columns& columns) : points_(points), columns_(columns), first_{0} {
    for (Index j = 0; j < points.cols(); ++j) first_.push_back(first_.back() + std::max<Index>(1, words(j)));
    // Measuring from a value of the column keeps the squares from drowning its spread.
    origin_ = Eigen::ArrayXd::Zero(first_.back());
    for (Index j = 0; j < points.cols() && !points.is_sparse(); ++j) {
      if (words(j) == 0 && !std::isnan(points(0, j))) origin_[first_[j]] = points(0, j);
    }
  }

  [[nodiscard]] Moments moments_of(const std::vector<Index>& rows) const {
    const Eigen::ArrayXd zeros = Eigen::ArrayXd::Zero(first_.back());
    Moments found{zeros, zeros, zeros + static_cast<double>(rows.size())};
    const auto add = [&](Index j, double value) {
      const Index count = words(j);
      if (std::isnan(value) || (count > 0 && !(value >= 0 && value < count))) {
        found.seen.segment(first_[j], first_[j + 1] - first_[j]) -= 1;
        return;
      }
      const Index at = first_[j] + (count > 0 ? static_cast<Index>(value) : 0);
      const double offset = count > 0 ? 1 : value - origin_[at];
      found.sum[at] += offset;
      found.squares[at] += offset * offset;
    };
    for (const Index i : rows) {
      check_interrupt();
      if (points_.is_sparse() && first_.back() == points_.cols()) {
        const auto [columns, values] = points_.entries(i);
        for (std::size_t e = 0; e < values.size(); ++e) add(columns[e], values[e]);
      } else {
        for (Index j = 0; j < points_.cols(); ++j) add(j, points_(i, j));
      }
    }
    return found;
  }

  [[nodiscard]] std::vector<Trait> traits(int group, const Moments& own, const Moments& all, Index most) const {
    const Eigen::ArrayXd mean = own.sum / own.seen;
    const Eigen::ArrayXd others = (all.sum - own.sum) / (all.seen - own.seen);
    const Eigen::ArrayXd effects = (mean - others) / (all.squares / all.seen - (all.sum / all.seen).square()).sqrt();
    std::vector<Index> strongest;
    for (Index at = 0; at < effects.size(); ++at) {
      if (std::isfinite(effects[at]) && effects[at] != 0) strongest.push_back(at);
    }
    const auto end = strongest.begin() + std::min(most, std::ssize(strongest));
    std::ranges::partial_sort(strongest, end, {}, [&](Index at) { return std::pair(-std::abs(effects[at]), at); });
    std::vector<Trait> found;
    for (auto at = strongest.begin(); at != end; ++at) {
      found.push_back({group, name_of(*at), effects[*at], origin_[*at] + mean[*at], origin_[*at] + others[*at]});
    }
    return found;
  }

 private:
  [[nodiscard]] Index words(Index column) const {
    return columns_.categories.empty() ? 0 : std::ssize(columns_.categories[column]);
  }

  [[nodiscard]] std::string name_of(Index at) const {
    const Index j = std::ranges::upper_bound(first_, at) - first_.begin() - 1;
    const std::string name = columns_.names.empty() ? text(j + 1) : columns_.names[j];
    return words(j) > 0 ? text(name, "=", columns_.categories[j][at - first_[j]]) : name;
  }

  const Points& points_;
  const Columns& columns_;
  std::vector<Index> first_;  ///< Each column's first entry, and then their number.
  Eigen::ArrayXd origin_;
};

}  // namespace

std::vector<Trait> profile_groups(const Points& points, const Labels& labels, const ProfileOptions& options) {
  const Job job(options.execution);
  check_points(points, Missing::allowed);
  check_columns(options.columns, points.cols());
  check_labels(labels, points.rows());
  if (options.traits < 1) throw InputError(text("traits is ", options.traits, ", but must be 1 or more"));
  const Labels groups = labels_in_use(labels);
  const auto members = group_members(places_among(labels, groups));
  const Profiler profiler(points, options.columns);
  std::vector<Index> labelled;
  for (const auto& group : members) labelled.insert(labelled.end(), group.begin(), group.end());
  const Moments all = profiler.moments_of(labelled);
  std::vector<std::vector<Trait>> found(groups.size());
  parallel_for(std::ssize(groups), [&](Index g) {
    found[g] = profiler.traits(groups[g], profiler.moments_of(members[g]), all, options.traits);
  });
  std::vector<Trait> traits;
  for (const auto& some : found) traits.insert(traits.end(), some.begin(), some.end());
  return traits;
}

}  // namespace lnrsi
