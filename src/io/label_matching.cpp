// Pairs the labels that a file gives with the points.

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "base/text.hpp"
#include "io/bytes/words.hpp"
#include "io/labels.hpp"

namespace lnrsi::io {
namespace {

constexpr Index kUnmatched = -1;

/// Ways to spell a name, each looser than the last: as it is; in any case and with any slashes;
/// without an extension; and without its folders too.
constexpr int kSpellings = 4;

std::string spelled(const std::string& name, int looseness) {
  if (looseness == 0) return name;
  // --table puts an apostrophe before a name that looks like a formula.
  std::string key = lower_case(normal_word(name.substr(name.starts_with('\'') ? 1 : 0)));
  std::ranges::replace(key, '\\', '/');
  const std::size_t dot = key.rfind('.');
  const bool has_extension = dot != std::string::npos && dot > 0 && key.size() - dot <= 5 &&
                             key[dot + 1] >= 'a' && key[dot + 1] <= 'z';
  if (looseness >= 2 && has_extension) key.erase(dot);
  return looseness == 3 ? key.substr(key.rfind('/') + 1) : key;
}

/// For each point, the row that names it. A loose spelling counts only if one row and one point,
/// of those that are left, have it.
std::vector<Index> rows_by_name(const NamedLabels& table, const std::vector<std::string>& points) {
  constexpr Index kAmbiguous = -2;
  std::vector<Index> rows(points.size(), kUnmatched);
  std::vector<bool> is_taken(table.points.size());
  for (int looseness = 0; looseness < kSpellings && std::ranges::count(rows, kUnmatched) > 0;
       ++looseness) {
    std::unordered_map<std::string, Index> named;
    for (Index row = 0; row < std::ssize(table.points); ++row) {
      if (is_taken[row]) continue;
      const auto [entry, is_new] = named.try_emplace(spelled(table.points[row], looseness), row);
      if (is_new || entry->second == kAmbiguous) continue;
      if (looseness > 0 || table.labels[entry->second] != table.labels[row])
        entry->second = kAmbiguous;
    }
    std::unordered_map<Index, Index> claims;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto entry =
          rows[i] == kUnmatched ? named.find(spelled(points[i], looseness)) : named.end();
      if (entry == named.end() || entry->second == kAmbiguous) continue;
      rows[i] = entry->second;
      if (looseness > 0) ++claims[rows[i]];
    }
    for (Index& row : rows) {
      if (const auto claim = claims.find(row); claim != claims.end() && claim->second > 1)
        row = kUnmatched;
      if (row != kUnmatched) is_taken[row] = true;
    }
  }
  return rows;
}

/// Such as the index that pandas adds, which says no more than the order of the rows.
bool only_count(const std::vector<std::string>& names) {
  const std::size_t first = names[0] == "0" ? 0 : 1;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] != std::to_string(first + i)) return false;
  }
  return true;
}

void check_label_count(const NamedLabels& labels, const std::string& source, Index n, Index d,
                       std::optional<ImageShape> grid) {
  if (labels.grid && labels.grid != grid) {
    throw InputError(text("the labels in ", cited(source), " are ", labels.grid->height, " x ",
                          labels.grid->width, ", but must be a vector",
                          grid ? text(" or a map of ", grid->height, " x ", grid->width)
                               : "; if they are a map of a picture's pixels, add --pixels"));
  }
  const Index count = std::ssize(labels.labels);
  if (count == n) return;
  throw InputError(text("the data is ", n, " points x ", d, " features, but ", cited(source),
                        " has ", count, " labels",
                        count == d ? "; if the points are columns, add --transpose" : ""));
}

}  // namespace

void match_by_name(NamedLabels& labels, const std::vector<std::string>& points, Coverage coverage) {
  if (labels.points.empty() || points.empty() || labels.points == points) return;
  const std::vector<Index> rows = rows_by_name(labels, points);
  const auto unmatched = std::ranges::find(rows, kUnmatched);
  if (unmatched != rows.end() && labels.points.size() == points.size()) {
    bool is_in_order = true;
    for (Index i = 0; i < std::ssize(rows); ++i)
      is_in_order &= rows[i] == kUnmatched || rows[i] == i;
    if (is_in_order || only_count(labels.points)) return;
  }
  if (coverage == Coverage::all && unmatched != rows.end()) {
    if (std::ranges::max(rows) == kUnmatched) return;
    throw InputError(text("the labels name the points, but none or several of them name ",
                          cited(points[unmatched - rows.begin()])));
  }
  std::unordered_map<std::string_view, bool> is_used;
  Labels ordered;
  for (const Index row : rows) {
    ordered.push_back(row == kUnmatched ? kRejected : labels.labels[row]);
    if (row != kUnmatched && coverage == Coverage::some) is_used[labels.points[row]] = true;
  }
  for (std::size_t row = 0; coverage == Coverage::some && row < labels.points.size(); ++row) {
    if (is_used[labels.points[row]] || labels.labels[row] == kRejected) continue;
    throw InputError(text("the labels name ", cited(labels.points[row]),
                          " twice, or no point has that name; the first is ", cited(points[0])));
  }
  labels.labels = std::move(ordered);
  labels.points = points;
}

void note_unmatched_names(const NamedLabels& labels, const std::vector<std::string>& points,
                          std::vector<std::string>& notes) {
  if (labels.points.size() != points.size() || labels.points == points || only_count(labels.points))
    return;
  const auto [theirs, ours] = std::ranges::mismatch(labels.points, points);
  notes.push_back(text("the labels are taken in row order, since they name ", cited(*theirs),
                       " where the points have ", cited(*ours)));
}

NamedLabels complete_truth(std::optional<NamedLabels> found, const std::string& source, Index n,
                           Index d, const std::vector<std::string>& points,
                           std::optional<ImageShape> grid, Coverage coverage) {
  NamedLabels labels = found ? std::move(*found) : labels_of_file(source, {n, &points, grid});
  match_by_name(labels, points, coverage);
  check_label_count(labels, source, n, d, grid);
  return labels;
}

KnownLabels number_known(const NamedLabels& labels, std::vector<std::string>& notes) {
  constexpr int kUnseen = -2;
  KnownLabels known;
  std::vector<int> numbers(labels.names.size(), kUnseen);
  for (const int label : labels.labels) {
    if (label != kRejected && numbers[label] == kUnseen) {
      const std::string& name = labels.names[label];
      const bool is_unknown = name == "-1" || is_missing(name);
      numbers[label] = is_unknown ? kRejected : static_cast<int>(known.words.size());
      if (!is_unknown) known.words.push_back(name);
    }
    known.labels.push_back(label == kRejected ? kRejected : numbers[label]);
  }
  if (const auto pairs = look_alikes(known.words); !pairs.empty()) {
    notes.push_back("these known labels count as different groups: " + listed(pairs));
  }
  std::vector<int> own;
  for (const std::string& word : known.words) {
    const double value = is_whole_number(word) ? parse_number(word).value_or(-1) : -1;
    if (value < 0 || value >= std::numeric_limits<int>::max()) return known;
    own.push_back(static_cast<int>(value));
  }
  for (int& label : known.labels) label = label == kRejected ? kRejected : own[label];
  known.words.clear();
  return known;
}

}  // namespace lnrsi::io
