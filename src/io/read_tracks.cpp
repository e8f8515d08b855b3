#include <cmath>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/labels.hpp"
#include "io/long_tracks.hpp"

namespace lnrsi {
namespace io {
namespace {

std::size_t choose_track_variable(const Container& file, const std::string& name) {
  if (!name.empty()) return file.named(name);
  for (const char* const usual : {"ySparse", "x"}) {  // KT3DMoSeg, then Hopkins 155.
    const auto index = file.find(usual);
    if (index && file.variables()[*index].shape.size() == 3) return *index;
  }
  const std::vector<std::size_t> stacks = file.with_axes(3, 3);
  return stacks.size() == 1 ? stacks[0] : file.choose_matrix(name);
}

/// KT3DMoSeg pairs Data.ySparse with Data.visibleSparse, and Data.yAll with Data.visibleAll.
std::optional<Vector> read_visibility(Container& file, std::size_t tracks) {
  const Variable& variable = file.variables()[tracks];
  const std::size_t field = variable.name.find_last_of("./") + 1;
  if (variable.shape.size() != 3 || variable.name[field] != 'y') return {};
  const auto mask = file.find(std::string(variable.name).replace(field, 1, "visible"));
  if (!mask || file.variables()[*mask].shape != Shape{variable.shape[1], variable.shape[2]})
    return {};
  return to_doubles(file.read(*mask));
}

/// Turns 2 x n x F, or the homogeneous 3 x n x F, into n x 2F.
Array from_coordinate_planes(Array planes, const std::optional<Vector>& visible) {
  const Shape shape = planes.shape;
  const Index count = shape[1] * shape[2];
  const Vector values = to_doubles(std::move(planes));
  Array tracks = allocate_array({shape[1], 2 * shape[2]}, false);
  double* const out = std::get<Matrix>(tracks.values).data();
  for (Index i = 0; i < count; ++i) {
    const double scale = shape[0] == 3 ? values[2 * count + i] : 1;
    const bool is_seen = scale != 0 && (!visible || (*visible)[i] != 0);
    out[2 * i] = is_seen ? values[i] / scale : NAN;
    out[2 * i + 1] = is_seen ? values[count + i] / scale : NAN;
  }
  return tracks;
}

/// 3 x n x 2 is either three tracks, or homogeneous tracks over two frames.
bool has_homogeneous_plane(const Array& array) {
  const Vector values = to_doubles(array);
  const auto last = values.tail(values.size() / 3).array();
  return (last == 0 || last == 1).all();
}

Contents read_track_array(Input& input, const Selection& selection, bool transpose) {
  const std::size_t index = choose_track_variable(*input.arrays, selection.variable);
  Contents contents = read_variable(input, index, selection);
  const Shape shape = contents.array.shape;
  if (shape.size() == 2) return contents;
  if (shape.size() == 3 && (shape[2] == 2 ? shape[0] == 3 && has_homogeneous_plane(contents.array)
                                          : shape[0] == 2 || shape[0] == 3)) {
    contents.array =
        from_coordinate_planes(std::move(contents.array), read_visibility(*input.arrays, index));
  } else if (shape.size() == 3 && shape[2] == 2) {
    make_row_major(contents.array);
    contents.array.shape = {shape[0], 2 * shape[1]};
  } else {
    throw InputError(text("the array is ", describe_shape(shape),
                          ", but tracks must be n x F x 2, 3 x n x F or n x 2F"));
  }
  if (transpose) throw InputError("--transpose applies only to tracks that are stored as 2F x n");
  return contents;
}

}  // namespace
}  // namespace io

Dataset read_tracks(const Path& input, const ReadOptions& options) {
  const Job job(options.execution);
  const io::Selection selection = io::select_for_input(options, 0, 1);
  return io::naming_file(input, [&] {
    io::Input opened = io::open_input(input);
    Dataset tracks = io::to_dataset(
        opened.arrays ? io::read_track_array(opened, selection, options.transpose)
                      : io::read_long_tracks(io::table_layout(opened, selection), selection),
        options.transpose);
    const Index n = tracks.points().rows();
    const Index d = tracks.points().cols();
    if (d % 2 != 0) {
      throw InputError(text("the matrix is ", n, " x ", d,
                            ", but a row must hold an x and a y for ",
                            "each frame; if tracks are columns, add --transpose"));
    }
    tracks.feature_names.clear();
    if (!selection.truth.empty()) {
      tracks.truth =
          io::complete_truth(std::move(tracks.truth), selection.truth, n, d, tracks.names);
    }
    return tracks;
  });
}

}  // namespace lnrsi
