#include "lnrsi/profile.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "base/checks.hpp"
#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/columns.hpp"

namespace lnrsi {
namespace {

constexpr Index kProfileTasks = 32;
constexpr Index kProfiledRows = 64;
/// A smaller effect is rounding.
constexpr double kLeastEffect = 1e-7;

/// Sums over some points, for one entry: a column of numbers, or one value of a category.
struct EntrySums {
  Index entry = 0;
  double sum = 0;
  double squares = 0;
  double missing = 0;
};

/// Entries of one list, each after the negated size of its effect.
using RankedEntries = std::vector<std::pair<double, const EntrySums*>>;

void keep_strongest(RankedEntries& ranking, Index most) {
  const auto end = ranking.begin() + std::min(most, std::ssize(ranking));
  std::ranges::partial_sort(ranking, end);
  ranking.erase(end, ranking.end());
}

/// Time and memory follow the stored values: a group lists only the entries that it has any of.
class Profiler {
 public:
  Profiler(const Points& points, const Columns& columns, const Labels& places)
      : points_(points), columns_(columns), members_(group_members(places)), first_{0} {
    for (Index j = 0; j < points.cols(); ++j) {
      first_.push_back(first_.back() + std::max<Index>(1, words(j)));
    }
    find_origins(places);
    const Index k = std::ssize(members_);
    require_memory(sizeof(EntrySums) * std::min(1.0 * k * first_.back(),
                                                1.0 * points.rows() * points.entries_per_row()),
                   text("the profiles of ", k, " groups"));
    own_.resize(k);
    parallel_blocks(k, pieces_for(k, kProfileTasks), [&](Index first, Index count) {
      std::vector<int> place_of(first_.back(), -1);
      for (Index g = first; g < first + count; ++g) own_[g] = sums_of(members_[g], place_of);
    });
    add_up();
  }

  [[nodiscard]] std::vector<Trait> traits(Index group, int label, Index most) const {
    std::vector<EntrySums> sums = own_[group];
    // Of the entries that the group lacks, only those that stand out most elsewhere can count.
    const Index own = std::ssize(sums);
    for (const Index entry : prominent_) {
      if (std::ssize(sums) == own + most) break;
      if (!std::ranges::binary_search(own_[group], entry, {}, &EntrySums::entry)) {
        sums.push_back({entry});
      }
    }
    const auto count = static_cast<double>(members_[group].size());
    RankedEntries high;
    RankedEntries low;
    for (const EntrySums& one : sums) {
      const double effect = compared(one, count).effect;
      if (!std::isfinite(effect) || std::abs(effect) < kLeastEffect) continue;
      // Of two values, the low one says nothing that the high one does not.
      if (effect < 0 && !columns_.categories.empty() && words(column_of(one.entry)) == 2) continue;
      (effect > 0 ? high : low).emplace_back(-std::abs(effect), &one);
    }
    keep_strongest(low, most - std::min(std::ssize(high), pieces_for(most, 2)));
    high.insert(high.end(), low.begin(), low.end());
    keep_strongest(high, most);
    std::vector<Trait> traits;
    for (const auto& [weakness, one] : high) {
      traits.push_back(named(compared(*one, count), label, one->entry));
    }
    return traits;
  }

 private:
  [[nodiscard]] Index words(Index column) const {
    return columns_.categories.empty() ? 0 : std::ssize(columns_.categories[column]);
  }

  [[nodiscard]] Index column_of(Index entry) const {
    return std::ranges::upper_bound(first_, entry) - first_.begin() - 1;
  }

  /// Measuring from a value of the column keeps the squares from drowning its spread.
  void find_origins(const Labels& places) {
    origins_.resize(points_.cols());
    for (Index j = 0; j < points_.cols() && !points_.is_sparse(); ++j) {
      for (Index i = 0; i < points_.rows() && words(j) == 0; ++i) {
        if (places[i] == kRejected || std::isnan(points_(i, j))) continue;
        origins_[j] = points_(i, j);
        break;
      }
    }
  }

  /// By ascending entry. `place_of` is all -1, and is left so.
  [[nodiscard]] std::vector<EntrySums> sums_of(const std::vector<Index>& rows,
                                               std::vector<int>& place_of) const {
    std::vector<EntrySums> sums;
    const auto add = [&](Index entry, double value) {
      if (value == 0) return;
      if (place_of[entry] < 0) {
        place_of[entry] = static_cast<int>(sums.size());
        sums.push_back({entry});
      }
      EntrySums& one = sums[place_of[entry]];
      if (std::isnan(value)) {
        ++one.missing;
        return;
      }
      one.sum += value;
      one.squares += value * value;
    };
    for (Index done = 0; const Index i : rows) {
      if (done++ % kProfiledRows == 0) check_interrupt();
      if (points_.is_sparse() && columns_.categories.empty()) {
        const auto [columns, values] = points_.entries(i);
        for (std::size_t e = 0; e < values.size(); ++e) add(columns[e], values[e]);
        continue;
      }
      for (Index j = 0; j < points_.cols(); ++j) {
        const double value = points_(i, j);
        if (words(j) == 0) {
          add(first_[j], value - origins_[j]);
        } else if (value >= 0 && value < static_cast<double>(words(j))) {
          add(first_[j] + static_cast<Index>(value), 1);
        } else {
          for (Index entry = first_[j]; entry < first_[j + 1]; ++entry) add(entry, NAN);
        }
      }
    }
    for (const EntrySums& one : sums) place_of[one.entry] = -1;
    std::ranges::sort(sums, {}, &EntrySums::entry);
    return sums;
  }

  void add_up() {
    all_.resize(first_.back());
    for (std::size_t group = 0; group < own_.size(); ++group) {
      count_ += static_cast<double>(members_[group].size());
      for (const auto& [entry, sum, squares, missing] : own_[group]) {
        all_[entry].sum += sum;
        all_[entry].squares += squares;
        all_[entry].missing += missing;
      }
    }
    std::vector<double> strengths(all_.size());
    for (Index entry = 0; entry < std::ssize(all_); ++entry) {
      strengths[entry] = std::abs(compared({entry}, 1).effect);
      if (strengths[entry] > 0) prominent_.push_back(entry);
    }
    std::ranges::stable_sort(prominent_, std::greater(), [&](Index e) { return strengths[e]; });
  }

  /// A group of `count` points against the others, with the means measured from the origin.
  [[nodiscard]] Trait compared(const EntrySums& own, double count) const {
    const EntrySums& all = all_[own.entry];
    const double seen = count - own.missing;
    const double all_seen = count_ - all.missing;
    const double spread = std::sqrt(all.squares / all_seen - std::pow(all.sum / all_seen, 2));
    const double mean = own.sum / seen;
    const double others = (all.sum - own.sum) / (all_seen - seen);
    return {.effect = (mean - others) / spread, .mean = mean, .others = others};
  }

  [[nodiscard]] Trait named(Trait trait, int label, Index entry) const {
    const Index j = column_of(entry);
    trait.group = label;
    trait.feature = columns_.names.empty() ? text(j + 1) : columns_.names[j];
    trait.is_category = words(j) > 0;
    if (trait.is_category) trait.feature += "=" + columns_.categories[j][entry - first_[j]];
    trait.mean += origins_[j];
    trait.others += origins_[j];
    return trait;
  }

  const Points& points_;
  const Columns& columns_;
  std::vector<std::vector<Index>> members_;
  std::vector<Index> first_;  ///< Each column's first entry, and then their number.
  std::vector<double> origins_;
  std::vector<std::vector<EntrySums>> own_;
  std::vector<EntrySums> all_;
  double count_ = 0;              ///< Of the points in any group.
  std::vector<Index> prominent_;  ///< The entries by the effect on a group that lacks them.
};

}  // namespace

std::vector<Trait> profile_groups(const Points& points, const Labels& labels,
                                  const ProfileOptions& options) {
  const Job job(options.execution);
  check_points(points, Missing::allowed);
  check_columns(options.columns, points.cols());
  check_labels(labels, points.rows());
  if (options.traits < 1) {
    throw InputError(text("traits is ", options.traits, ", but must be 1 or more"));
  }
  const Labels groups = labels_in_use(labels);
  if (groups.size() < 2) return {};
  const Profiler profiler(points, options.columns, places_among(labels, groups));
  std::vector<std::vector<Trait>> found(groups.size());
  parallel_for(std::ssize(groups),
               [&](Index g) { found[g] = profiler.traits(g, groups[g], options.traits); });
  std::vector<Trait> traits;
  for (const auto& some : found) traits.insert(traits.end(), some.begin(), some.end());
  return traits;
}

}  // namespace lnrsi
