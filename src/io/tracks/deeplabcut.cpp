#include "io/tracks/deeplabcut.hpp"

#include <cmath>
#include <vector>

#include "base/text.hpp"
#include "io/tables/records.hpp"
#include "io/tables/table.hpp"

namespace lnrsi::io {
namespace {

/// The network gives a position even for a part that is hidden, with a likelihood near 0.
constexpr double kLeastLikelihood = 0.25;
constexpr int kMostHeaderLines = 10;

struct PoseHeader {
  char delimiter;
  std::vector<std::string> names;  ///< Of each column's individual and body part.
  std::vector<std::string> coordinates;
  std::size_t offset = 0;  ///< Of the row of coordinates.
  Index line = 0;
};

std::optional<PoseHeader> find_pose_header(std::string_view content, char delimiter) {
  RecordReader reader(content, delimiter);
  PoseHeader header{delimiter};
  Record record;
  for (int row = 0; row < kMostHeaderLines && reader.next(record); ++row) {
    const std::string heading = record.cells.empty() ? "" : lower_case(record.cells[0]);
    if (heading == "coords" && !header.names.empty()) {
      for (const std::string_view cell : record.cells)
        header.coordinates.push_back(lower_case(cell));
      header.names.resize(record.cells.size());
      header.offset = record.offset;
      header.line = record.line;
      return header;
    }
    if (heading != "individuals" && heading != "bodyparts") continue;
    header.names.resize(record.cells.size());
    for (std::size_t i = 0; i < record.cells.size(); ++i) {
      header.names[i] += text(header.names[i].empty() ? "" : " ", record.cells[i]);
    }
  }
  return std::nullopt;
}

Contents read_poses(std::string_view content, const PoseHeader& header,
                    const Selection& selection) {
  Layout layout = infer_layout(
      content.substr(header.offset), {.header = true, .decimal_mark = selection.table.decimal_mark},
      {.delimiters = {&header.delimiter, 1}, .missing = selection.missing});
  layout.first_line += header.line - 1;
  const std::size_t width = std::min(layout.columns.size(), header.coordinates.size());
  const auto is = [&](std::size_t column, std::string_view name) {
    return column < width && header.coordinates[column] == name;
  };
  std::vector<std::size_t> firsts;
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    if (is(i, "z"))
      throw InputError(
          "the poses are in three dimensions, but tracks must be one camera's x and y");
    const bool is_read = is(i, "x") || is(i, "y") || is(i, "likelihood");
    layout.columns[i].kind = is_read ? Column::Kind::numbers : Column::Kind::skipped;
    if (is(i, "x") && is(i + 1, "y")) firsts.push_back(i);
  }
  if (firsts.empty()) throw InputError(text("line ", header.line, " names no x and y"));
  const Table table = parse_table(layout);
  const Index frames = table.numbers.rows();
  Contents contents{.array = allocate_array({std::ssize(firsts), 2 * frames}, false),
                    .notes = table.notes};
  double* place = std::get<Matrix>(contents.array.values).data();
  Index unlikely = 0;
  for (const std::size_t first : firsts) {
    contents.row_names.push_back(header.names[first]);
    for (Index frame = 0; frame < frames; ++frame) {
      const auto cell = [&](std::size_t column) {
        return table.numbers(frame, table.slots[column]);
      };
      const bool is_hidden = is(first + 2, "likelihood") && cell(first + 2) < kLeastLikelihood;
      unlikely += is_hidden ? 1 : 0;
      *place++ = is_hidden ? NAN : cell(first);
      *place++ = is_hidden ? NAN : cell(first + 1);
    }
  }
  if (unlikely > 0) {
    contents.notes.push_back(text("positions with a likelihood below ", kLeastLikelihood,
                                  " count as unseen: ", unlikely));
  }
  return contents;
}

}  // namespace

std::optional<Contents> read_deeplabcut(std::string_view content, const Selection& selection) {
  for (const char delimiter : kDelimiters) {
    if (const auto header = find_pose_header(content, delimiter))
      return read_poses(content, *header, selection);
  }
  return std::nullopt;
}

}  // namespace lnrsi::io
