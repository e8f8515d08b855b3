#include "io/tracks/long_tracks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/labels.hpp"
#include "io/tracks/positions.hpp"

namespace lnrsi::io {
namespace {

enum TrackField { kTrack, kFrame, kX, kY, kTrackFields };
using TrackColumns = std::array<std::size_t, kTrackFields>;

constexpr std::array<std::string_view, kTrackFields> kTrackFieldNames = {"track", "frame", "x",
                                                                         "y"};

/// A column's name in lower case, without its unit, spaces and punctuation: "X (px)" is "x".
std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name.substr(0, name.find_first_of("([\xef")));
  std::erase_if(bare, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return bare;
}

/// The likelier of a field's usual names come first.
std::optional<std::size_t> find_track_field(const Layout& layout, TrackField field) {
  const std::string axis(kTrackFieldNames[field]);
  const std::vector<std::string> names =
      field == kTrack
          ? std::vector<std::string>{"track",      "trackid",      "trackno", "particle",
                                     "trajectory", "trajectoryid", "point",   "pointid",
                                     "feature",    "featureid",    "id"}
      : field == kFrame
          ? std::vector<std::string>{"frame",      "frameid", "frameno", "framenumber",
                                     "frameindex", "t",       "time"}
          : std::vector{axis, axis + "px", "position" + axis, "pos" + axis, axis + "pos"};
  for (const std::string& name : names) {
    const auto found =
        std::ranges::find(layout.columns, name, [](auto& c) { return bare_name(c.name); });
    if (found != layout.columns.end()) return found - layout.columns.begin();
  }
  return {};
}

/// Without names, four columns are a long table, since two frames are too few to tell motions
/// apart.
std::optional<TrackColumns> find_long_columns(const Layout& layout, const Selection& selection) {
  TrackColumns columns = {};
  const std::vector<std::string>& listed_columns = selection.table.columns;
  if (listed_columns.size() == kTrackFields) {
    std::ranges::transform(listed_columns, columns.begin(),
                           [&](auto& n) { return layout.named(n); });
    if (std::set(columns.begin(), columns.end()).size() == kTrackFields) return columns;
    throw InputError("--columns must name four different columns: track, frame, x and y");
  }
  if (!listed_columns.empty()) return {};
  std::vector<std::string> absent;
  for (const TrackField field : {kTrack, kFrame, kX, kY}) {
    const auto column = find_track_field(layout, field);
    columns[field] = column.value_or(0);
    if (!column) absent.emplace_back(kTrackFieldNames[field]);
  }
  if (absent.empty()) return columns;
  const auto truth = truth_column(layout, selection);
  std::vector<std::size_t> filled;
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    if (layout.columns[i].kind != Column::Kind::unknown && i != truth) filled.push_back(i);
  }
  if (filled.size() == kTrackFields && !layout.has_header) {
    if (layout.columns[filled[kX]].kind == Column::Kind::words)
      throw InputError("the table holds no coordinates");
    return TrackColumns{filled[0], filled[1], filled[2], filled[3]};
  }
  if (absent.size() > 2 && filled.size() > kTrackFields) return {};
  throw InputError(text("a table of tracks needs columns named track, frame, x and y, but lacks ",
                        listed(absent), "; give yours in that order with --columns"));
}

/// The frames that occur, in order.
std::vector<double> distinct_frames(const Layout& layout, const Table& table, std::size_t column) {
  std::vector<double> frames;
  for (Index row = 0; row < table.numbers.rows(); ++row) {
    frames.push_back(table.numbers(row, table.slots[column]));
    if (!std::isnan(frames.back())) continue;
    throw InputError(
        text("line ", table.lines[row], ", ", layout.describe(column), ": the frame is missing"));
  }
  std::ranges::sort(frames);
  frames.erase(std::unique(frames.begin(), frames.end()), frames.end());
  return frames;
}

NamedLabels truth_of_tracks(const NamedLabels& tracks, NamedLabels by_row, const Table& table) {
  Labels by_track;
  for (std::size_t row = 0; row < by_row.labels.size(); ++row) {
    const std::size_t track = tracks.labels[row];
    if (track == by_track.size()) by_track.push_back(by_row.labels[row]);
    if (by_track[track] == by_row.labels[row]) continue;
    throw InputError(text("line ", table.lines[row], " changes the true label of track ",
                          cited(tracks.names[track])));
  }
  return {std::move(by_track), std::move(by_row.names)};
}

Contents read_long_table(Layout layout, const TrackColumns& columns, const Selection& selection,
                         bool keep_sparse) {
  const auto truth = truth_column(layout, selection);
  if (truth && std::ranges::count(columns, *truth) > 0) {
    throw InputError(
        text(layout.describe(*truth), " cannot be both the truth and part of a track"));
  }
  for (Column& column : layout.columns) column.kind = Column::Kind::skipped;
  for (const std::size_t column : columns) layout.columns[column].kind = Column::Kind::numbers;
  layout.columns[columns[kTrack]].kind = Column::Kind::words;
  if (truth) layout.columns[*truth].kind = Column::Kind::words;
  const Table table = parse_table(layout);
  const NamedLabels tracks = labels_of_column(layout, table, columns[kTrack]);
  if (tracks.names.size() == tracks.labels.size()) {
    throw InputError(text("no track occurs twice in ", layout.describe(columns[kTrack]),
                          "; give the columns of track, frame, x and y in order with --columns"));
  }
  const std::vector<double> frames = distinct_frames(layout, table, columns[kFrame]);

  std::vector<Position> positions(table.numbers.rows());
  for (Index row = 0; row < table.numbers.rows(); ++row) {
    const auto field = [&](TrackField f) { return table.numbers(row, table.slots[columns[f]]); };
    const auto frame =
        static_cast<int>(std::ranges::lower_bound(frames, field(kFrame)) - frames.begin());
    positions[row] = {tracks.labels[row], frame, field(kX), field(kY), table.lines[row]};
  }
  Contents contents{tabulate(std::move(positions), tracks.names, std::ssize(frames), keep_sparse),
                    tracks.names};
  if (truth)
    contents.truth = truth_of_tracks(tracks, labels_of_column(layout, table, *truth), table);
  contents.notes = table.notes;
  if (!layout.has_header && selection.table.columns.empty()) {
    contents.notes.emplace_back(
        "the columns were read as track, frame, x, y; --columns reorders them");
  }
  return contents;
}

/// Pairs the columns of a wide table by their names, for those that list every x before any y.
void pair_named_coordinates(Contents& contents) {
  std::array<std::vector<Index>, 2> axes;
  for (Index i = 0; i < std::ssize(contents.column_names); ++i) {
    const std::string name = bare_name(contents.column_names[i]);
    const bool is_x = name.starts_with('x') || name.ends_with('x');
    if (!is_x && !name.starts_with('y') && !name.ends_with('y')) return;
    axes[!is_x || name.starts_with('y')].push_back(i);
  }
  if (axes[0].empty() || axes[0].size() != axes[1].size()) return;
  auto& values = std::get<Matrix>(contents.array.values);
  for (Index row = 0; row < values.rows(); ++row) {
    const Vector stored = values.row(row);
    for (Index i = 0; i < values.cols(); ++i) values(row, i) = stored[axes[i % 2][i / 2]];
  }
}

}  // namespace

Contents read_long_tracks(Layout layout, const Selection& selection, bool keep_sparse) {
  if (const auto columns = find_long_columns(layout, selection)) {
    return read_long_table(std::move(layout), *columns, selection, keep_sparse);
  }
  Contents contents = read_features(std::move(layout), selection);
  pair_named_coordinates(contents);
  return contents;
}

}  // namespace lnrsi::io
