#include "io/cubes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/random.hpp"
#include "base/text.hpp"

namespace lnrsi::io {
namespace {

/// Up to this many bands are colours, among which black is as good as any.
constexpr Index kMostColours = 4;

/// The median step between neighbours along each axis of a row-major cube, from a sample.
std::array<double, 3> typical_steps(const Array& cube) {
  constexpr Index kSampledSteps = 4096;
  const Shape& shape = cube.shape;
  const std::array<Index, 3> strides{shape[1] * shape[2], shape[2], 1};
  const auto at = [&](Index i) {
    return std::visit([i](const auto& values) -> double { return values(i); }, cube.values);
  };
  const std::vector<Index> places = Random(0).sample(shape[0] * strides[0], kSampledSteps);
  std::array<double, 3> typical = {};
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> steps;
    for (const Index place : places) {
      if (place / strides[axis] % shape[axis] == 0) continue;
      const double step = std::abs(at(place) - at(place - strides[axis]));
      if (std::isfinite(step)) steps.push_back(step);
    }
    if (steps.empty()) continue;
    std::ranges::nth_element(steps, steps.begin() + std::ssize(steps) / 2);
    typical[axis] = steps[steps.size() / 2];
  }
  return typical;
}

/// The middle axis is one of the picture's, and a picture is about as rough across as down. So the
/// result is positive if the first axis is the odd one, and negative if the last is.
double evidence_of_bands_first(const Array& cube) {
  const auto [first, middle, last] = typical_steps(cube);
  const double floor = 1e-6 * std::max({first, middle, last, 1e-300});
  const auto oddness = [&, middle = middle](double step) {
    return std::abs(std::log((step + floor) / (middle + floor)));
  };
  return oddness(first) - oddness(last);
}

}  // namespace

Dataset to_pixels(Contents contents, Input::Format format, bool transpose) {
  constexpr double kClearEvidence = 0.2;
  Array& cube = contents.array = to_dense(std::move(contents.array));
  make_row_major(cube);
  const Shape stored = cube.shape;
  Shape& shape = cube.shape;
  if (shape.size() == 4 && shape[0] == 1) shape.erase(shape.begin());
  if (shape.size() != 3) {
    throw InputError(format == Input::Format::images
                         ? "--pixels takes one image, or several grey ones as its bands"
                         : text("--pixels needs an array of H x W x B, but this one is ",
                                describe_shape(stored)));
  }
  const bool has_pages = format == Input::Format::images && stored.size() == 3;
  if (transpose && format != Input::Format::other && !has_pages) {
    throw InputError(
        "--transpose does not apply to the pixels of this file, which names its bands");
  }
  const bool is_open =
      !transpose && long_axes(shape) == 3 && (has_pages || format == Input::Format::other);
  const double evidence = is_open ? evidence_of_bands_first(cube) : 0;
  // tifffile saves H x W x B as H pages.
  const bool bands_first = transpose || (has_pages && evidence > -kClearEvidence);
  const ImageShape grid{shape[bands_first], shape[1 + bands_first]};
  const Index bands = shape[bands_first ? 0 : 2];
  std::string note = text("the points are ", grid.height, "x", grid.width, " pixels of ", bands,
                          bands == 1 ? " band" : " bands");
  if (!bands_first && (has_pages || evidence > kClearEvidence)) {
    note += text("; if the bands are the ", shape[0], " along the first axis, add --transpose");
  }
  contents.notes.push_back(note);
  (bands_first ? contents.column_names : contents.row_names).clear();
  if (format == Input::Format::images) contents.row_names.clear();
  shape =
      bands_first ? Shape{bands, grid.height * grid.width} : Shape{grid.height * grid.width, bands};
  Dataset pixels = to_dataset(std::move(contents), bands_first);
  pixels.stored_shape = stored;
  pixels.pixel_grid = grid;
  return pixels;
}

void mark_blank_pixels(Dataset& pixels) {
  if (pixels.points().cols() <= kMostColours) return;
  Index blank = 0;
  const auto mark = [&](auto&& spectrum) {
    if (std::ranges::any_of(spectrum, [](double value) { return value != 0; })) return;
    spectrum.setConstant(NAN);
    ++blank;
  };
  const auto mark_each = [&](auto& values) {
    for (Index i = 0; i < pixels.points().rows(); ++i) {
      pixels.transposed ? mark(values.col(i)) : mark(values.row(i));
    }
  };
  std::visit(mark_each, pixels.values);
  if (blank == 0) return;
  pixels.notes.push_back(text("pixels that are 0 in every band, taken as without data: ", blank,
                              "; --missing none keeps them"));
}

void note_other_readings(Dataset& images, Input::Format format) {
  const Shape& shape = images.stored_shape;
  if (format == Input::Format::images) {
    if (shape.size() == 4 && shape[0] == 1) {
      images.notes.push_back(text("the image is one point; to group its pixels by their ", shape[3],
                                  " bands, add --pixels"));
    }
    return;
  }
  // Square images are plainly images, unless the first axis could be a side as well.
  if (shape.size() != 3 || long_axes(shape) < 3 || (shape[1] == shape[2] && shape[0] != shape[1]))
    return;
  images.notes.push_back(text("the array was read as ", shape[0], " images of ", shape[1], "x",
                              shape[2], "; if it is one picture with ", shape[2],
                              " bands, add --pixels, and if it is ", shape[2], " images of ",
                              shape[0], "x", shape[1], ", add --transpose"));
}

}  // namespace lnrsi::io
