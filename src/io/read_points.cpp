#include <algorithm>
#include <cmath>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/contents.hpp"
#include "io/labels.hpp"

namespace lnrsi {
namespace io {
namespace {

void check_stackable(const Dataset& stack, const Dataset& part) {
  const Index d = stack.points().cols();
  if (part.points().cols() != d) {
    throw InputError(
        text("it has ", part.points().cols(), " features, but the first input has ", d));
  }
  if (stack.image_shape && part.image_shape && stack.image_shape != part.image_shape) {
    throw InputError("its images differ in shape from those of the first input");
  }
  if (stack.feature_names.empty() || part.feature_names.empty()) return;
  // Unrelated names are harmless, but the same names in other places would mix up the features.
  const auto [ours, theirs] = std::ranges::mismatch(stack.feature_names, part.feature_names);
  if (ours != stack.feature_names.end() && std::ranges::count(part.feature_names, *ours) > 0) {
    throw InputError(text("it has the column ", cited(*theirs), " where the first input has ",
                          cited(*ours), "; put the columns in one order"));
  }
}

/// Grows the stack in place where it can, so that the data is not held twice.
void stack_points(Dataset& stack, const Dataset& part) {
  check_stackable(stack, part);
  const Points top = stack.points();
  const Points bottom = part.points();
  const bool as_float = top.is_float() && bottom.is_float();
  const bool in_place = !stack.transposed && top.is_float() == as_float;
  require_memory(double(top.rows() * (in_place ? 1 : 2) + 2 * bottom.rows()) * double(top.cols()) *
                     (as_float ? sizeof(float) : sizeof(double)),
                 "stacking the inputs");
  if (!in_place) stack.values = as_float ? Values(top.copy<float>()) : Values(top.copy<double>());
  stack.transposed = false;
  stack.stored_shape.clear();
  const auto grow = [&]<typename Scalar>(RowMatrix<Scalar>& values) {
    constexpr Index kRowsPerCopy = 256;
    values.conservativeResize(top.rows() + bottom.rows(), Eigen::NoChange);
    parallel_blocks(bottom.rows(), kRowsPerCopy, [&](Index first, Index count) {
      const auto block = bottom.middle_rows(first, count).template copy<Scalar>();
      std::copy_n(block.data(), block.size(), &values(top.rows() + first, 0));
    });
  };
  std::visit(grow, stack.values);
  if (stack.names.empty() || part.names.empty()) {
    stack.names.clear();
  } else {
    append(stack.names, part.names);
  }
}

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

}  // namespace
}  // namespace io

Points Dataset::points() const {
  const Points stored = std::visit([](const auto& matrix) { return Points(matrix); }, values);
  return transposed ? stored.transposed() : stored;
}

Dataset read_points(const std::vector<Path>& inputs, const ReadOptions& options) {
  const Job job(options.execution);
  if (inputs.empty()) throw InputError("no input was given");
  // One container may supply several variables.
  const std::size_t count =
      inputs.size() == 1 ? std::max<std::size_t>(1, options.variables.size()) : inputs.size();
  Dataset stack;
  std::vector<NamedLabels> truths;
  for (std::size_t i = 0; i < count; ++i) {
    const Path& path = inputs[std::min(i, inputs.size() - 1)];
    const io::Selection selection = io::select_for_input(options, i, count);
    Dataset part = io::naming_file(path, [&] {
      io::Input input =
          io::open_input(path, {.grey = options.grey, .features = options.model_features});
      return io::to_dataset(io::read_matrix(input, selection), options.transpose);
    });
    if (part.truth || options.truth.size() > 1) {
      truths.push_back(io::complete_truth(std::move(part.truth), selection.truth,
                                          part.points().rows(), part.points().cols(), part.names));
    }
    for (std::string& note : part.notes) {
      if (inputs.size() > 1) note.insert(0, io::describe_path(path) + ": ");
    }
    if (i == 0) {
      stack = std::move(part);
    } else {
      io::naming_file(path, [&] { io::stack_points(stack, part); });
      io::append(stack.notes, part.notes);
    }
  }
  if (options.image_shape) io::set_image_shape(stack, *options.image_shape);
  if (!options.truth.empty()) {
    stack.truth = io::complete_truth(
        truths.empty() ? std::nullopt : std::optional(io::join_labels(truths)), options.truth[0],
        stack.points().rows(), stack.points().cols(), stack.names);
  }
  return stack;
}

}  // namespace lnrsi
