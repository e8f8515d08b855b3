#include "report/report.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iomanip>
#include <map>
#include <set>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/groups.hpp"
#include "base/pieces.hpp"
#include "base/spread.hpp"
#include "base/text.hpp"
#include "features/row_keys.hpp"
#include "lnrsi/profile.hpp"
#include "page_template.hpp"
#include "report/graph_map.hpp"
#include "report/overview.hpp"

// The page gets its data as JSON, and its scripts put text on it only as text.
namespace lnrsi::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr Index kMostListedInputs = 12;
constexpr Index kMostCurvePoints = 600;
constexpr Index kMostShownEigenvalues = 200;
constexpr Index kMostConfusedLabels = 40;
constexpr Index kMostShownTracks = 1500;
constexpr Index kMostTrackFrames = 120;
constexpr Index kMostListedGroups = 1000;
constexpr Index kMostLeaves = 4000;
constexpr Index kMostColouredClasses = 250;
constexpr Index kMostShownPixels = 300'000;
constexpr Index kConfidenceBars = 20;
constexpr std::size_t kLongestShownName = 120;
constexpr std::size_t kMostBytesOfMapNames = 600'000;
/// Examples and profiles take what the other parts leave of this.
constexpr std::size_t kMostBytesOfData = 4'500'000;
/// Coordinates are written as whole numbers in this many steps.
constexpr double kCoordinateSteps = 2000;

/// Keeps the end, which tells paths apart, and cuts between letters.
std::string short_name(const std::string& name, std::size_t longest = kLongestShownName) {
  if (name.size() <= longest) return name;
  std::size_t first = name.size() - longest;
  while ((static_cast<unsigned char>(name[first]) & 0xC0U) == 0x80U) ++first;
  return "..." + name.substr(first);
}

std::string page_text(const Json& data) {
  std::string escaped;
  for (const char letter : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    // Without "<", no name can end the element that holds the data.
    if (letter == '<') {
      escaped += "\\u003c";
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

/// Whole numbers from kNoData up, each in as few bytes as the largest needs, the lowest first.
Json packed(const std::vector<int>& values) {
  const auto raised = [](int value) { return static_cast<unsigned>(value) + unsigned{-kNoData}; };
  const unsigned largest = raised(values.empty() ? 0 : std::ranges::max(values));
  const auto width = static_cast<unsigned>(1 + (std::bit_width(largest | 1U) - 1) / 8);
  std::vector<std::uint8_t> bytes;
  for (const int value : values) {
    for (unsigned byte = 0; byte < width; ++byte) bytes.push_back(raised(value) >> 8 * byte);
  }
  return {{"width", width}, {"bytes", base64(bytes)}};
}

Json picture_data(const Frame& frame) {
  return {{"height", frame.shape.height},
          {"width", frame.shape.width},
          {"channels", frame.channels},
          {"pixels", base64(frame.pixels)}};
}

/// Pairs of position and value.
Json curve_data(const std::vector<double>& values) {
  Json curve = Json::array();
  for (const Index i : spread_indices(std::ssize(values) - 1, kMostCurvePoints)) {
    curve.push_back({i, values[i]});
  }
  return curve;
}

/// Rows of x, y pairs, moved and scaled alike to fit 0 to kCoordinateSteps. NaN becomes null.
Json plane_data(const Matrix& rows) {
  Json data = Json::array();
  if (rows.size() == 0) return data;
  const Eigen::Map<const Matrix> pairs(rows.data(), rows.size() / 2, 2);
  double lowest[2];
  double extent = 0;
  for (const int axis : {0, 1}) {
    lowest[axis] = pairs.col(axis).minCoeff<Eigen::PropagateNumbers>();
    extent = std::max(extent, pairs.col(axis).maxCoeff<Eigen::PropagateNumbers>() - lowest[axis]);
  }
  const double scale = extent > 0 ? kCoordinateSteps / extent : 0;
  for (Index i = 0; i < rows.rows(); ++i) {
    Json& row = data.emplace_back(Json::array());
    for (Index j = 0; j < rows.cols(); ++j) {
      const double value = scale * (rows(i, j) - lowest[j % 2]);
      row.push_back(std::isfinite(value) ? Json(std::lround(value)) : Json());
    }
  }
  return data;
}

Json tracks_data(const Points& tracks, const Labels& labels) {
  const std::vector<Index> sample = sample_of_groups(labels, kMostShownTracks);
  const std::vector<Index> frames = spread_indices(tracks.cols() / 2 - 1, kMostTrackFrames);
  Matrix shown(sample.size(), 2 * frames.size());
  for (Index i = 0; i < shown.rows(); ++i) {
    for (Index j = 0; j < shown.cols(); ++j) {
      shown(i, j) = tracks(sample[i], 2 * frames[j / 2] + j % 2);
      if (tracks.is_sparse() && shown(i, j) == 0) shown(i, j) = NAN;
    }
  }
  return {{"frames", frames}, {"rows", plane_data(shown)}, {"labels", picked(labels, sample)}};
}

double rounded(double value, int digits) {
  return std::strtod(text(std::setprecision(digits), value).c_str(), nullptr);
}

Json traits_data(const std::vector<Trait>& traits) {
  Json data = Json::array();
  for (const Trait& trait : traits) {
    data.push_back({short_name(trait.feature), rounded(trait.effect, 3), rounded(trait.mean, 7),
                    rounded(trait.others, 7), trait.is_category});
  }
  return data;
}

std::string class_name(const NamedLabels& truth, int label) {
  return label < std::ssize(truth.names) ? short_name(truth.names[label]) : std::to_string(label);
}

/// Of the points that have a true label.
Json confusion_data(const Labels& labels, const NamedLabels& truth) {
  std::vector<Index> scored;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    if (truth.labels[i] != kRejected) scored.push_back(i);
  }
  if (scored.empty()) return {};
  const Confusion table = confusion(picked(labels, scored), picked(truth.labels, scored));
  std::vector<Index> row_sizes(table.groups.size());
  std::vector<Index> column_sizes(table.classes.size());
  for (Index row = 0; row < table.counts.rows(); ++row) {
    for (decltype(table.counts)::InnerIterator count(table.counts, row); count; ++count) {
      row_sizes[row] += count.value();
      column_sizes[count.index()] += count.value();
    }
  }
  const std::vector<Index> columns = largest_positions(column_sizes, kMostConfusedLabels);
  const std::vector<Index> rows = largest_positions(row_sizes, kMostConfusedLabels);
  Json data{{"whole", rows.size() == row_sizes.size() && columns.size() == column_sizes.size()}};
  for (const Index column : columns) {
    data["classes"].push_back(class_name(truth, table.classes[column]));
  }
  for (const Index row : rows) {
    Json& line = data["rows"].emplace_back(Json{{"label", table.groups[row]}});
    for (const Index column : columns) {
      if (column == table.matches[row]) line["match"] = line["counts"].size();
      line["counts"].push_back(table.counts.coeff(row, column));
    }
  }
  return data;
}

std::string fill_page(RunRecord run, Json data) {
  data["input_count"] = run.inputs.size();
  run.inputs.resize(std::min(kMostListedInputs, std::ssize(run.inputs)));
  run.groups.clear();
  run.group_sizes.clear();
  run.known_words.clear();
  data["run"] = Json::parse(summary_json(run));
  if (run.summary.convergence) data["history"] = curve_data(run.summary.convergence->history);
  return text(kPageBeforeData, page_text(data), kPageAfterData);
}

/// The levels, with kNoData on the pixels that have none.
std::vector<Labels> shown_levels(const Grouping& grouping, const Subject& subject) {
  std::vector<Labels> levels(subject.levels.begin(), subject.levels.end());
  if (levels.empty()) levels.push_back(grouping.labels);
  for (Index i = 0; subject.pixel_grid && i < subject.points.rows(); ++i) {
    if (grouping.labels[i] != kRejected) continue;
    Index band = 0;
    while (band < subject.points.cols() && std::isnan(subject.points(i, band))) ++band;
    if (band < subject.points.cols()) continue;
    for (Labels& level : levels) level[i] = kNoData;
  }
  return levels;
}

class GroupingData {
 public:
  GroupingData(const RunRecord& run, const Grouping& grouping, const Subject& subject)
      : run_(run),
        grouping_(grouping),
        subject_(subject),
        levels_(shown_levels(grouping, subject)),
        leaves_(leaves_of(levels_, kMostLeaves)),
        data_{{"count", grouping.labels.size()}, {"leaves", leaves_.sizes}} {}

  Json take() && {
    if (subject_.truth) add_classes(*subject_.truth);
    for (std::size_t level = 0; level < levels_.size(); ++level) add_level(level);
    if (grouping_.confidence.size() > 0) add_confidence_bars();
    if (grouping_.affinity.nonZeros() > 0) add_graph();
    if (subject_.pixel_grid) add_pixels(*subject_.pixel_grid);
    if (subject_.tracks.rows() > 0) {
      data_["tracks"] = tracks_data(subject_.tracks, grouping_.labels);
    }
    add_details();
    return std::move(data_);
  }

 private:
  void add_classes(const NamedLabels& truth) {
    // The largest true classes are the leaves of a tree of one level.
    Leaves classes = leaves_of({&truth.labels, 1}, kMostColouredClasses);
    data_["classes"] = Json::array();
    for (const int label : classes.labels[0]) data_["classes"].push_back(class_name(truth, label));
    classes_ = std::move(classes.of_point);
  }

  void add_level(std::size_t index) {
    const Labels& labels = subject_.levels.empty() ? grouping_.labels : subject_.levels[index];
    const bool own = labels == grouping_.labels;
    Json level{{"k", labels_in_use(labels).size()},
               {"own", own},
               {"labels", leaves_.labels[index]},
               {"groups", Json::array()}};
    for (const GroupOverview& group :
         groups_.emplace_back(describe_groups(levels_[index], grouping_, kMostListedGroups))) {
      Json& listed =
          level["groups"].emplace_back(Json{{"label", group.label}, {"size", group.size}});
      if (!std::isnan(group.confidence)) listed["confidence"] = rounded(group.confidence, 3);
      if (own && group.label >= 0 && group.label < std::ssize(run_.known_words)) {
        listed["word"] = short_name(run_.known_words[group.label]);
      }
    }
    if (subject_.truth) level["confusion"] = confusion_data(labels, *subject_.truth);
    data_["levels"].push_back(std::move(level));

    auto& traits = traits_.emplace_back();
    if (subject_.points.rows() == 0 || subject_.image_shape) return;
    data_["named_columns"] = !subject_.columns.names.empty();
    data_["sparse"] = subject_.points.is_sparse();
    for (Trait& trait : profile_groups(subject_.points, labels, {subject_.columns})) {
      traits[trait.group].push_back(std::move(trait));
    }
  }

  void add_confidence_bars() {
    std::vector<Index> bars(kConfidenceBars);
    for (Index i = 0; i < grouping_.confidence.size(); ++i) {
      const auto bar = static_cast<Index>(kConfidenceBars * grouping_.confidence[i]);
      if (levels_[0][i] >= 0) ++bars[std::clamp<Index>(bar, 0, kConfidenceBars - 1)];
    }
    data_["confidence_bars"] = bars;
  }

  /// All that the listed points can be coloured by.
  [[nodiscard]] Json marks(const std::vector<Index>& rows) const {
    Json marks{{"leaf", packed(picked(leaves_.of_point, rows))}};
    if (subject_.truth) marks["truth"] = packed(picked(classes_, rows));
    if (grouping_.confidence.size() == 0) return marks;
    std::vector<int> percents(rows.size());
    std::ranges::transform(rows, percents.begin(),
                           [&](Index i) { return std::lround(100 * grouping_.confidence[i]); });
    marks["confidence"] = packed(percents);
    return marks;
  }

  void add_graph() {
    data_["affinity"] = picture_data(affinity_picture(grouping_));
    const Vector& values = grouping_.eigenvalues;
    data_["eigenvalues"] = std::vector(
        values.begin(), values.begin() + std::min(kMostShownEigenvalues, values.size()));
    const GraphMap map = map_graph(grouping_.affinity);
    if (map.rows.empty()) return;
    Json& data = data_["map"] = {{"marks", marks(map.rows)},
                                 {"rows", packed({map.rows.begin(), map.rows.end()})},
                                 {"positions", plane_data(map.positions)}};
    for (std::size_t longest = kLongestShownName; !subject_.names.empty(); longest /= 2) {
      Json& names = data["names"] = Json::array();
      for (const Index row : map.rows) names.push_back(short_name(subject_.names[row], longest));
      if (page_text(names).size() <= kMostBytesOfMapNames) break;
    }
  }

  /// Of a large picture, every so many rows and columns.
  void add_pixels(ImageShape grid) {
    Index step = 1;
    while (pieces_for(grid.height, step) * pieces_for(grid.width, step) > kMostShownPixels) ++step;
    std::vector<Index> shown;
    for (Index y = 0; y < grid.height; y += step) {
      for (Index x = 0; x < grid.width; x += step) shown.push_back(y * grid.width + x);
    }
    data_["pixels"] = {{"height", grid.height},
                       {"width", grid.width},
                       {"step", step},
                       {"blank", std::ranges::count(levels_[0], kNoData)},
                       {"marks", marks(shown)}};
  }

  /// Examples and traits for each level's largest group, then its second, while there is room.
  void add_details() {
    data_["members"] = Json::array();
    std::size_t bytes = page_text(data_).size();
    for (std::size_t rank = 0; rank <= kMostListedGroups; ++rank) {
      for (std::size_t level = 0; level < levels_.size(); ++level) {
        // The rejected points come last, but are seen to first.
        const std::vector<GroupOverview>& groups = groups_[level];
        if (rank >= groups.size()) continue;
        const std::size_t turn = groups.back().label == kRejected ? groups.size() - 1 : 0;
        const std::size_t place = (rank + turn) % groups.size();
        const GroupOverview& group = groups[place];
        const Json details{{"typical", group.typical},
                           {"doubtful", group.doubtful},
                           {"traits", traits_data(traits_[level][group.label])}};
        const Json members = new_members(group);
        bytes += page_text(details).size() + page_text(members).size();
        if (bytes > kMostBytesOfData) return;
        data_["levels"][level]["groups"][place].update(details);
        data_["members"].insert(data_["members"].end(), members.begin(), members.end());
      }
    }
  }

  /// The names and pictures of a group's examples, unless another level has brought them.
  Json new_members(const GroupOverview& group) {
    Json members = Json::array();
    if (subject_.names.empty() && !subject_.image_shape) return members;
    for (const auto* rows : {&group.typical, &group.doubtful}) {
      for (const Index row : *rows) {
        if (!described_.insert(row).second) continue;
        Json& member = members.emplace_back(Json{{"row", row}});
        if (!subject_.names.empty()) member["name"] = short_name(subject_.names[row]);
        if (!subject_.image_shape) continue;
        member["picture"] = picture_data(thumbnail(subject_.points, row, *subject_.image_shape));
      }
    }
    return members;
  }

  const RunRecord& run_;
  const Grouping& grouping_;
  const Subject& subject_;
  std::vector<Labels> levels_;
  Leaves leaves_;
  Json data_;
  Labels classes_;  ///< Of each point, as a place in the page's list.
  std::vector<std::vector<GroupOverview>> groups_;
  std::vector<std::map<int, std::vector<Trait>>> traits_;
  std::set<Index> described_;
};

}  // namespace

std::string grouping_page(const RunRecord& run, const Grouping& grouping, const Subject& subject) {
  return fill_page(run, GroupingData(run, grouping, subject).take());
}

std::string masks_page(const RunRecord& run, const MaskSampler& masks) {
  Json data{{"shares", curve_data(masks.shares())}, {"objects", Json::array()}};
  for (const auto& [index, overlay] : masks.overlays()) {
    data["overlays"].push_back({{"index", index}, {"picture", picture_data(overlay)}});
  }
  for (const auto& [number, seen] : masks.objects()) {
    data["objects"].push_back({number, seen.first, seen.last, seen.largest_share});
  }
  return fill_page(run, std::move(data));
}

std::string background_page(const RunRecord& run, const FrameSampler& frames) {
  Json data{{"shares", curve_data(frames.shares())}};
  for (const Separation& frame : frames.kept()) {
    data["frames"].push_back({{"index", frame.index},
                              {"background", picture_data(frame.background)},
                              {"foreground", picture_data(frame.foreground)},
                              {"mask", picture_data(frame.mask)}});
  }
  return fill_page(run, std::move(data));
}

}  // namespace lnrsi::report
