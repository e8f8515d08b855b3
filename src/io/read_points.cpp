#include <algorithm>
#include <cmath>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/contents.hpp"
#include "io/cubes.hpp"
#include "io/images.hpp"
#include "io/labels.hpp"
#include "io/sentinels.hpp"
#include "io/stacking.hpp"

namespace lnrsi {
namespace io {
namespace {

/// How much pixels differ from those `lag` places on, in a sample of the rows.
double roughness_at(const Points& points, Index lag) {
  constexpr Index kSampledRows = 64;
  double sum = 0;
  for (Index row = 0; row < points.rows(); row += points.rows() / kSampledRows + 1) {
    for (Index col = lag; col < points.cols(); ++col) {
      const double step = std::abs(points(row, col) - points(row, col - lag));
      if (std::isfinite(step)) sum += step;
    }
  }
  return sum / static_cast<double>(std::max<Index>(1, points.cols() - lag));
}

/// MATLAB flattens images column by column. Read row by row, those that are not square would be
/// scrambled, which the distance between neighbouring pixels reveals.
void set_image_shape(Dataset& dataset, ImageShape shape) {
  constexpr double kClearlySmoother = 0.9;
  const Points points = dataset.points();
  const std::string size = text(shape.height, "x", shape.width);
  const double channels = double(points.cols()) / (double(shape.height) * double(shape.width));
  if (shape.height < 1 || (channels != 1 && !dataset.image_shape)) {
    throw InputError(text("the image shape ", size, " does not fit ", points.rows(), " points x ",
                          points.cols(), " features; check it, and whether --transpose is needed"));
  }
  if (dataset.image_shape && dataset.image_shape != shape) {
    throw InputError(text("the image shape is ", size, ", but the input holds images of ",
                          dataset.image_shape->height, "x", dataset.image_shape->width));
  }
  if (!dataset.image_shape && std::min(shape.height, shape.width) > 1 &&
      roughness_at(points, shape.height) < kClearlySmoother * roughness_at(points, shape.width)) {
    std::swap(shape.height, shape.width);
    dataset.notes.push_back(
        text("the images were flattened column by column, so they are taken as ", shape.height, "x",
             shape.width, ", lying on their side"));
  }
  dataset.image_shape = shape;
}

/// The labels of a stack, from each input's own or else from one source for all of them.
class StackedLabels {
 public:
  StackedLabels(const std::vector<std::string>& sources, Coverage coverage)
      : sources_(sources), coverage_(coverage) {}

  void add(std::optional<NamedLabels> found, const std::string& source, Dataset& part) {
    if (found || sources_.size() > 1) parts_.push_back(complete(std::move(found), source, part));
  }

  std::optional<NamedLabels> finish(Dataset& stack) {
    if (sources_.empty()) return {};
    if (parts_.empty()) return complete({}, sources_[0], stack);
    return complete(join_labels(parts_), sources_[0], stack);
  }

 private:
  [[nodiscard]] NamedLabels complete(std::optional<NamedLabels> found, const std::string& source,
                                     Dataset& data) const {
    NamedLabels labels =
        complete_truth(std::move(found), source, data.points().rows(), data.points().cols(),
                       data.names, data.pixel_grid, coverage_);
    note_unmatched_names(labels, data.names, data.notes);
    return labels;
  }

  const std::vector<std::string>& sources_;
  Coverage coverage_;
  std::vector<NamedLabels> parts_;
};

/// Only image files come several at a time.
Dataset read_part(const std::vector<Path>& paths, const Selection& selection,
                  const ReadOptions& options, std::optional<NamedLabels>& known) {
  const ImageRequest images =
      options.pixels ? ImageRequest{media::PictureForm::bands, options.grey}
                     : ImageRequest{media::PictureForm::seen, options.grey, options.model_features};
  Input input = paths.size() > 1 ? read_images(paths, images) : open_input(paths[0], images);
  if (options.pixels && !input.arrays) {
    throw InputError("--pixels needs an array of H x W x B or an image, but this is a table");
  }
  if (options.grey && input.format != Input::Format::images) {
    throw InputError("--grey applies to image files only");
  }
  // A map of labels often lies beside the cube.
  const auto cubes = options.pixels ? input.arrays->with_axes(3) : std::vector<std::size_t>();
  Contents contents = cubes.size() == 1 && selection.variable.empty()
                          ? read_variable(input, cubes[0], selection)
                          : read_matrix(input, selection);
  known = std::move(contents.known);
  if (options.pixels || input.format == Input::Format::cube) {
    return to_pixels(std::move(contents), input.format, options.transpose);
  }
  Dataset part = to_dataset(std::move(contents), options.transpose, options.keep_sparse);
  if (!options.transpose && !options.image_shape) note_other_readings(part, input.format);
  return part;
}

}  // namespace
}  // namespace io

Points Dataset::points() const {
  if (sparse) return *sparse;
  const Points stored = std::visit([](const auto& matrix) { return Points(matrix); }, values);
  return transposed ? stored.transposed() : stored;
}

Dataset read_points(const std::vector<Path>& inputs, const ReadOptions& options) {
  const Job job(options.execution);
  if (inputs.empty()) throw InputError("no input was given");
  if (options.pixels && options.image_shape)
    throw InputError("--image-shape does not apply to --pixels");
  if (options.distances) throw InputError("distances are read as a graph, not as points");
  // Images are read together, so that they share one scale and their channels.
  const bool are_one_set = inputs.size() > 1 && std::ranges::all_of(inputs, io::holds_images) &&
                           options.truth.size() <= 1 && options.known.size() <= 1;
  // One container may supply several variables.
  const std::size_t count = inputs.size() == 1 || are_one_set
                                ? std::max<std::size_t>(1, options.variables.size())
                                : inputs.size();
  Dataset stack;
  io::StackedLabels truth(options.truth, io::Coverage::all);
  io::StackedLabels known(options.known, io::Coverage::some);
  for (std::size_t i = 0; i < count; ++i) {
    const Path& path = inputs[std::min(i, inputs.size() - 1)];
    io::Selection selection = io::select_for_input(options, i, count);
    selection.leaves_out_dates = !options.transpose;
    selection.follows_input = i > 0;
    if (!options.transpose) selection.expected = i == 0 ? options.model_columns : stack.columns();
    selection.expected_features = i == 0 ? options.model_features : stack.points().cols();
    selection.takes_categories =
        !options.transpose && options.categories &&
        (selection.expected_features == 0 || !selection.expected.categories.empty());
    std::optional<NamedLabels> found;
    Dataset part =
        are_one_set ? io::read_part(inputs, selection, options, found) : io::naming_file(path, [&] {
          return io::read_part({path}, selection, options, found);
        });
    if (part.pixel_grid && count > 1) {
      throw InputError("pixels come from one array, or from images that are its bands");
    }
    truth.add(std::move(part.truth), selection.truth, part);
    known.add(std::move(found), selection.known, part);
    for (std::string& note : part.notes) {
      if (inputs.size() > 1 && !are_one_set) note.insert(0, io::describe_path(path) + ": ");
    }
    if (i == 0) {
      stack = std::move(part);
    } else {
      io::naming_file(path, [&] { io::stack_points(stack, part); });
      io::append(stack.notes, part.notes);
    }
  }
  if (options.image_shape) io::set_image_shape(stack, *options.image_shape);
  if (options.missing.empty() && !stack.sparse && !stack.image_shape) {
    if (stack.pixel_grid) io::mark_blank_pixels(stack);
    io::mark_sentinels(stack);
  }
  stack.truth = truth.finish(stack);
  if (const auto labels = known.finish(stack)) stack.known = io::number_known(*labels, stack.notes);
  return stack;
}

}  // namespace lnrsi
