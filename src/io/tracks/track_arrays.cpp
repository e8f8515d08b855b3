#include "io/tracks/track_arrays.hpp"

#include <array>
#include <cmath>

#include "base/text.hpp"
#include "motion/sightings.hpp"

namespace lnrsi::io {
namespace {

std::size_t choose_track_variable(const Container& file, const std::string& name) {
  if (!name.empty()) return file.named(name);
  // As KT3DMoSeg, Hopkins 155, TAPIR and CoTracker name them.
  for (const char* const usual : {"ySparse", "x", "tracks", "pred_tracks"}) {
    const auto index = file.find(usual);
    if (index && file.variables()[*index].shape.size() >= 3) return *index;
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

/// A mask's usual names, and whether it is high where a point is seen.
constexpr auto kMaskNames =
    std::to_array<std::pair<std::string_view, bool>>({{"visibles", true},
                                                      {"visible", true},
                                                      {"visibility", true},
                                                      {"pred_visibility", true},
                                                      {"vis", true},
                                                      {"occluded", false},
                                                      {"occlusion", false},
                                                      {"occlusions", false}});

/// Makes NaN of the pairs that a mask of the same first two axes, in either order, calls hidden.
void apply_mask(Container& file, Matrix& pairs, std::vector<std::string>& notes) {
  const Index columns = pairs.cols() / 2;
  for (const auto& [name, means_seen] : kMaskNames) {
    const auto index = file.find(name);
    if (!index) continue;
    Shape shape = file.variables()[*index].shape;
    if (shape.size() > 2) std::erase(shape, 1);
    const bool is_swapped = shape != Shape{pairs.rows(), columns};
    if (is_swapped && shape != Shape{columns, pairs.rows()}) {
      throw InputError(text("the mask ", cited(name), " is ", describe_shape(shape),
                            ", but the tracks are ", pairs.rows(), " x ", columns, " x 2"));
    }
    const Vector mask = to_doubles(file.read(*index));
    // Networks give booleans, probabilities or log odds.
    const double middle = mask.minCoeff() < 0 ? 0 : 0.5;
    for (Index row = 0; row < pairs.rows(); ++row) {
      for (Index column = 0; column < columns; ++column) {
        const double value =
            mask[is_swapped ? column * pairs.rows() + row : row * columns + column];
        if ((value > middle) != means_seen) pairs.row(row).segment<2>(2 * column).setConstant(NAN);
      }
    }
    notes.push_back(text("the mask ", cited(name), " tells where points are unseen"));
    return;
  }
}

/// Turns n x F x 2, or F x n x 2, into n x 2F.
void from_pairs(Container& file, bool transpose, Contents& contents) {
  const Shape shape = contents.array.shape;
  make_row_major(contents.array);
  auto& values = contents.array.values;
  if (const auto* floats = std::get_if<MatrixF>(&values)) values = Matrix(floats->cast<double>());
  auto& pairs = std::get<Matrix>(values);
  pairs.resize(shape[0], 2 * shape[1]);
  apply_mask(file, pairs, contents.notes);
  if (!transpose && runs_across_tracks(pairs)) {
    transpose = true;
    contents.notes.push_back(text("the array was read as ", shape[0], " frames of ", shape[1],
                                  " points, since only that gives smooth tracks"));
  }
  if (transpose) {
    Matrix swapped(shape[1], 2 * shape[0]);
    for (const Index axis : {0, 1}) {
      swapped(Eigen::all, Eigen::seqN(axis, shape[0], 2)) =
          pairs(Eigen::all, Eigen::seqN(axis, shape[1], 2)).transpose();
    }
    pairs = std::move(swapped);
    contents.row_names.clear();
  }
  contents.array.shape = {pairs.rows(), pairs.cols()};
}

}  // namespace

Dataset read_track_array(Input& input, const Selection& selection, bool transpose,
                         bool keep_sparse) {
  const std::size_t index = choose_track_variable(*input.arrays, selection.variable);
  Contents contents = read_variable(input, index, selection);
  Shape& shape = contents.array.shape;
  if (shape.size() == 4 && shape[0] == 1) shape.erase(shape.begin());  // A batch of one video.
  if (shape.size() == 2) return to_dataset(std::move(contents), transpose, keep_sparse);
  if (shape.size() == 3 && (shape[2] == 2 ? shape[0] == 3 && has_homogeneous_plane(contents.array)
                                          : shape[0] == 2 || shape[0] == 3)) {
    if (transpose)
      throw InputError("--transpose applies only to tracks that are 2F x n or F x n x 2");
    contents.array =
        from_coordinate_planes(std::move(contents.array), read_visibility(*input.arrays, index));
  } else if (shape.size() == 3 && shape[2] == 2) {
    from_pairs(*input.arrays, transpose, contents);
  } else {
    throw InputError(text("the array is ", describe_shape(shape),
                          ", but tracks must be n x F x 2, F x n x 2, 3 x n x F or n x 2F"));
  }
  return to_dataset(std::move(contents), false);
}

}  // namespace lnrsi::io
