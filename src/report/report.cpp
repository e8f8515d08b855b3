#include "report/report.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/groups.hpp"
#include "base/spread.hpp"
#include "page_template.hpp"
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
constexpr std::size_t kLongestShownName = 200;
/// Coordinates are written as whole numbers in this many steps.
constexpr double kCoordinateSteps = 2000;

std::string short_name(const std::string& name) {
  if (name.size() <= kLongestShownName) return name;
  return "..." + name.substr(name.size() - kLongestShownName);
}

Json picture_data(const Frame& frame) {
  return {{"height", frame.shape.height},
          {"width", frame.shape.width},
          {"channels", frame.channels},
          {"pixels", encode_pixels(frame)}};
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

Json members_data(const std::vector<Index>& members, const Subject& subject) {
  Json data = Json::array();
  for (const Index row : members) {
    Json& member = data.emplace_back(Json{{"row", row + 1}});
    if (row < std::ssize(subject.names)) member["name"] = short_name(subject.names[row]);
    if (!subject.image_shape) continue;
    member["picture"] = picture_data(thumbnail(subject.images, row, *subject.image_shape));
  }
  return data;
}

Json tracks_data(const Points& tracks, std::vector<Index> sample) {
  sample.resize(std::min(kMostShownTracks, std::ssize(sample)));
  const std::vector<Index> frames = spread_indices(tracks.cols() / 2 - 1, kMostTrackFrames);
  Matrix shown(sample.size(), 2 * frames.size());
  for (Index i = 0; i < shown.rows(); ++i) {
    for (Index j = 0; j < shown.cols(); ++j) {
      shown(i, j) = tracks(sample[i], 2 * frames[j / 2] + j % 2);
    }
  }
  return {{"frames", frames}, {"rows", plane_data(shown)}};
}

Json confusion_data(const Labels& labels, const NamedLabels& truth) {
  const Confusion table = confusion(labels, truth.labels);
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
    const int label = table.classes[column];
    const bool named = label >= 0 && label < std::ssize(truth.names);
    data["classes"].push_back(named ? short_name(truth.names[label]) : std::to_string(label));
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
  run.group_sizes.clear();
  data["run"] = Json::parse(summary_json(run));
  if (run.summary.convergence) data["history"] = curve_data(run.summary.convergence->history);

  std::string page(kPageBeforeData);
  for (const char letter : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    // Without "<", no name can end the element that holds the data.
    if (letter == '<') {
      page += "\\u003c";
    } else {
      page += letter;
    }
  }
  return page.append(kPageAfterData);
}

}  // namespace

std::string grouping_page(const RunRecord& run, const Grouping& grouping, const Subject& subject) {
  const Overview overview = make_overview(grouping);
  Json data{{"count", grouping.labels.size()},
            {"leak", overview.leak},
            {"positions", plane_data(overview.positions)},
            {"eigenvalues", Json::array()}};
  if (!overview.affinity.pixels.empty()) data["affinity"] = picture_data(overview.affinity);
  for (const GroupOverview& group : overview.groups) {
    data["groups"].push_back({{"label", group.label},
                              {"size", group.size},
                              {"leak", group.leak},
                              {"typical", members_data(group.typical, subject)},
                              {"doubtful", members_data(group.doubtful, subject)}});
  }
  for (const Index point : overview.sample) data["sample_labels"].push_back(grouping.labels[point]);
  for (Index i = 0; i < std::min(kMostShownEigenvalues, grouping.eigenvalues.size()); ++i) {
    data["eigenvalues"].push_back(grouping.eigenvalues[i]);
  }
  if (subject.tracks.rows() > 0) data["tracks"] = tracks_data(subject.tracks, overview.sample);
  if (subject.truth) data["confusion"] = confusion_data(grouping.labels, *subject.truth);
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
