#include "cluster/columns.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <string_view>

#include "base/job.hpp"
#include "base/text.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi {
namespace {

using Words = std::vector<std::string>;

constexpr Index kMatchedRows = 256;

/// For each wanted name, its place among the given ones. Equal names pair off in order.
std::vector<int> places_by_name(const Words& given, const Words& wanted, Summary& summary) {
  std::multimap<std::string_view, int> unused;
  for (int j = 0; j < std::ssize(given); ++j) unused.emplace(given[j], j);
  std::vector<int> places;
  Words missing;
  for (const std::string& name : wanted) {
    const auto found = unused.lower_bound(name);
    if (found == unused.end() || found->first != name) {
      missing.push_back(name);
      continue;
    }
    places.push_back(found->second);
    unused.erase(found);
  }
  const auto and_others = [](std::size_t count) {
    return count > 1 ? text(" and ", count - 1, " more") : "";
  };
  if (!missing.empty()) {
    throw InputError(text("the model needs the column '", missing[0], "'",
                          and_others(missing.size()), ", which the points lack"));
  }
  if (!unused.empty()) {
    summary.notes.push_back(text("the model does not use the column '", unused.begin()->first, "'",
                                 and_others(unused.size())));
  }
  return places;
}

const Words& words_of(const Columns& columns, Index column) {
  static const Words none;
  return columns.categories.empty() ? none : columns.categories[column];
}

/// The wanted number of each given word, or NaN for one that the model has not seen.
std::vector<double> recoding(const Words& given, const Words& wanted) {
  std::vector<double> numbers;
  for (const std::string& word : given) {
    const auto found = std::ranges::find(wanted, word);
    numbers.push_back(found == wanted.end() ? std::numeric_limits<double>::quiet_NaN()
                                            : static_cast<double>(found - wanted.begin()));
  }
  return numbers;
}

}  // namespace

void check_columns(const Columns& columns, Index d) {
  for (const Index count : {std::ssize(columns.names), std::ssize(columns.categories)}) {
    if (count != 0 && count != d)
      throw InputError(text(count, " columns are described, but the points have ", d));
  }
}

MatchedColumns::MatchedColumns(const Points& points, const Columns& given, const Columns& wanted,
                               Index count, Summary& summary)
    : view_(points) {
  check_columns(given, points.cols());
  std::vector<int> places;
  if (!given.names.empty() && !wanted.names.empty()) {
    places = places_by_name(given.names, wanted.names, summary);
  } else if (points.cols() == count) {
    places.resize(count);
    std::iota(places.begin(), places.end(), 0);
  } else {
    throw InputError(
        text("the points have ", points.cols(), " features, but the model was fitted on ", count));
  }
  std::map<Index, std::vector<double>> recodings;
  for (Index j = 0; j < count; ++j) {
    const Words& words = words_of(given, places[j]);
    if (words.empty() || words == words_of(wanted, j)) continue;
    if (words_of(wanted, j).empty()) {
      throw InputError(text("column ", places[j] + 1,
                            " holds words, but the model was fitted on numbers there"));
    }
    recodings[j] = recoding(words, words_of(wanted, j));
  }
  if (recodings.empty() && count == points.cols() && std::ranges::is_sorted(places)) return;

  if (points.is_sparse() && recodings.empty()) {
    std::vector<int> target(points.cols(), -1);
    for (int j = 0; j < count; ++j) target[places[j]] = j;
    take_over(sparse_, assemble_graph(points.rows(), count, [&](Index i, const auto& emit) {
                const auto [columns, values] = points.entries(i);
                for (std::size_t e = 0; e < values.size(); ++e) {
                  if (target[columns[e]] >= 0) emit(target[columns[e]], values[e]);
                }
              }));
    sort_entries(sparse_);
    view_ = sparse_;
    return;
  }
  require_memory(8.0 * points.rows() * count, "putting the columns in the model's order",
                 "label the points in smaller batches");
  dense_.resize(points.rows(), count);
  parallel_each(points.rows(), kMatchedRows, [&](Index i) {
    for (Index j = 0; j < count; ++j) dense_(i, j) = points(i, places[j]);
    for (const auto& [j, numbers] : recodings) {
      double& value = dense_(i, j);
      value = value >= 0 && value < std::ssize(numbers) ? numbers[static_cast<Index>(value)]
                                                        : std::numeric_limits<double>::quiet_NaN();
    }
  });
  view_ = dense_;
}

}  // namespace lnrsi
