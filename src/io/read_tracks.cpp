#include "base/job.hpp"
#include "base/text.hpp"
#include "io/labels.hpp"
#include "io/tracks/brox.hpp"
#include "io/tracks/deeplabcut.hpp"
#include "io/tracks/long_tracks.hpp"
#include "io/tracks/track_arrays.hpp"
#include "motion/sightings.hpp"

namespace lnrsi {
namespace io {
namespace {

Dataset read_track_text(const Input& input, const Selection& selection,
                        const ReadOptions& options) {
  std::optional<Contents> own = starts_like_brox(input.table)
                                    ? read_brox(input.table, selection, options.keep_sparse)
                                    : read_deeplabcut(input.table, selection);
  if (!own) {
    return to_dataset(
        read_long_tracks(table_layout(input, selection), selection, options.keep_sparse),
        options.transpose, options.keep_sparse);
  }
  const TableOptions& table = selection.table;
  if (options.transpose || table.header || !table.columns.empty() || !table.ignore.empty() ||
      !selection.variable.empty()) {
    throw InputError(
        "this tracker's format is fixed, so --transpose, --var, --columns, --ignore and --header "
        "do not apply");
  }
  return to_dataset(std::move(*own), false, options.keep_sparse);
}

/// Sparse tracks keep theirs, which segment_motion() then finds.
void clear_unseen_marker(Dataset& tracks) {
  const auto marker = tracks.sparse ? std::nullopt : find_unseen_marker(tracks.points());
  if (!marker) return;
  tracks.values = Sightings(tracks.points()).dense();
  tracks.transposed = false;
  tracks.notes.push_back(describe_marker(*marker));
}

}  // namespace
}  // namespace io

Dataset read_tracks(const Path& input, const ReadOptions& options) {
  const Job job(options.execution);
  const io::Selection selection = io::select_for_input(options, 0, 1);
  return io::naming_file(input, [&] {
    io::Input opened = io::open_input(input);
    Dataset tracks = opened.arrays ? io::read_track_array(opened, selection, options.transpose,
                                                          options.keep_sparse)
                                   : io::read_track_text(opened, selection, options);
    const Index n = tracks.points().rows();
    const Index d = tracks.points().cols();
    if (d % 2 != 0) {
      throw InputError(text("the matrix is ", n, " x ", d,
                            ", but a row must hold an x and a y for ",
                            "each frame; if tracks are columns, add --transpose"));
    }
    io::clear_unseen_marker(tracks);
    tracks.feature_names.clear();
    if (!selection.truth.empty()) {
      tracks.truth =
          io::complete_truth(std::move(tracks.truth), selection.truth, n, d, tracks.names);
    }
    return tracks;
  });
}

}  // namespace lnrsi
