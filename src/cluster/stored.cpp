#include "cluster/stored.hpp"

#include <cmath>
#include <limits>

#include "base/text.hpp"

namespace lnrsi {
namespace {

constexpr Index kAnySize = -1;
constexpr double kLeastPositive = std::numeric_limits<double>::denorm_min();

Matrix single(double value) { return Matrix::Constant(1, 1, value); }

/// A finite sum settles it far faster than a look at each entry.
bool is_finite(const Matrix& array) { return std::isfinite(array.sum()) || array.allFinite(); }

class ArrayReader {
 public:
  explicit ArrayReader(const NamedArrays& arrays) : arrays_(arrays) {}

  [[nodiscard]] bool has(const std::string& name) const { return arrays_.contains(name); }

  [[nodiscard]] const Matrix& matrix(const std::string& name, Index rows, Index cols) const {
    if (!has(name)) refuse(name, "is missing");
    const Matrix& array = arrays_.at(name);
    if ((rows != kAnySize && array.rows() != rows) || (cols != kAnySize && array.cols() != cols) ||
        array.size() == 0) {
      refuse(name, text("is ", array.rows(), " x ", array.cols(), ", which does not fit the rest"));
    }
    if (!is_finite(array)) refuse(name, "is not finite");
    return array;
  }

  [[nodiscard]] double number(const std::string& name, double least,
                              double most = std::numeric_limits<double>::max()) const {
    const double value = matrix(name, 1, 1)(0, 0);
    if (value < least || value > most) refuse(name, text("is ", value, ", which is out of range"));
    return value;
  }

  [[nodiscard]] int integer(const std::string& name, int least,
                            int most = std::numeric_limits<int>::max()) const {
    return static_cast<int>(number(name, least, most));
  }

 private:
  [[noreturn]] static void refuse(const std::string& name, const std::string& fault) {
    throw InputError(text("the model is damaged: its array '", name, "' ", fault));
  }

  const NamedArrays& arrays_;
};

PointMap read_point_map(const ArrayReader& read, Metric metric) {
  PointMap map{.space = {.metric = metric}};
  map.filling.mean = read.matrix("fill_mean", 1, kAnySize);
  const Index d = map.filling.mean.cols();
  map.filling.scale = read.matrix("fill_scale", 1, d);
  if (read.has("fill_components"))
    map.filling.components = read.matrix("fill_components", kAnySize, d);
  if (read.has("repair_basis")) {
    map.repair = {read.matrix("repair_basis", kAnySize, d),
                  read.number("repair_limit", kLeastPositive)};
  }
  if (read.has("stroke_projection")) {
    map.strokes = {{read.integer("image_height", 1), read.integer("image_width", 1)},
                   read.matrix("stroke_mean", 1, kAnySize),
                   read.matrix("stroke_projection", kAnySize, kAnySize)};
    check_stroke_model(*map.strokes);
  }
  const Index features = feature_count(map);
  if (read.has("clean_components")) {
    const Matrix& components = read.matrix("clean_components", kAnySize, features);
    map.cleaning = {read.number("clean_gamma", 0), components,
                    read.matrix("clean_singular_values", components.rows(), 1)};
  }
  if (metric == Metric::euclidean) {
    map.space.centre = read.matrix("centre", 1, features);
    map.space.scale = read.matrix("scale", 1, features);
  }
  if (read.has("projection")) map.space.projection = read.matrix("projection", features, kAnySize);
  return map;
}

}  // namespace

NamedArrays to_arrays(const Stored& stored) {
  const auto& [map, recipe] = stored;
  NamedArrays arrays{{"fill_mean", map.filling.mean},
                     {"fill_scale", map.filling.scale},
                     {"fill_components", map.filling.components},
                     {"centre", map.space.centre},
                     {"scale", map.space.scale},
                     {"projection", map.space.projection},
                     {"angular", single(map.space.metric == Metric::angular ? 1 : 0)},
                     {"style", single(static_cast<int>(recipe.style))},
                     {"neighbours", single(recipe.local.neighbours)},
                     {"fit", single(recipe.local.fit)},
                     {"locality", single(recipe.local.locality)},
                     {"tolerance", single(recipe.local.tolerance)},
                     {"max_iterations", single(recipe.local.max_iterations)}};
  if (map.repair) {
    arrays["repair_basis"] = map.repair->basis;
    arrays["repair_limit"] = single(map.repair->limit);
  }
  if (map.strokes) {
    arrays["image_height"] = single(map.strokes->shape.height);
    arrays["image_width"] = single(map.strokes->shape.width);
    arrays["stroke_mean"] = map.strokes->mean;
    arrays["stroke_projection"] = map.strokes->projection;
  }
  if (map.cleaning) {
    arrays["clean_gamma"] = single(map.cleaning->gamma);
    arrays["clean_components"] = map.cleaning->components;
    arrays["clean_singular_values"] = map.cleaning->singular_values;
  }
  std::erase_if(arrays, [](const auto& entry) { return entry.second.size() == 0; });
  return arrays;
}

Stored from_arrays(const NamedArrays& arrays) {
  const ArrayReader read(arrays);
  const Metric metric = read.integer("angular", 0, 1) == 1 ? Metric::angular : Metric::euclidean;
  return {read_point_map(read, metric),
          {static_cast<Style>(read.integer("style", 0, static_cast<int>(Style::curve))),
           {.metric = metric,
            .neighbours = read.integer("neighbours", 1),
            .fit = read.number("fit", kLeastPositive),
            .locality = read.number("locality", 0),
            .tolerance = read.number("tolerance", 0, 1),
            .max_iterations = read.integer("max_iterations", 1)}}};
}

}  // namespace lnrsi
