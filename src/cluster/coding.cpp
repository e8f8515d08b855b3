#include "cluster/coding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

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

  [[nodiscard]] bool flag(const std::string& name, bool otherwise) const {
    return has(name) ? integer(name, 0, 1) == 1 : otherwise;
  }

  [[nodiscard]] std::vector<int> integers(const std::string& name, Index count, int most) const {
    if (!has(name)) return {};
    const Matrix& array = matrix(name, 1, count);
    if (array.minCoeff() < 0 || array.maxCoeff() > most) refuse(name, "is out of range");
    return {array.data(), array.data() + array.size()};
  }

  [[noreturn]] static void refuse(const std::string& name, const std::string& fault) {
    throw InputError(text("the model is damaged: its array '", name, "' ", fault));
  }

 private:
  const NamedArrays& arrays_;
};

Matrix as_row(const std::vector<int>& numbers) {
  return Eigen::Map<const Eigen::RowVectorXi>(numbers.data(), std::ssize(numbers)).cast<double>();
}

void write_space(const Space& space, const std::string& prefix, NamedArrays& arrays) {
  arrays[prefix + "angular"] = single(space.metric == Metric::angular ? 1 : 0);
  arrays[prefix + "roots"] = single(space.roots ? 1 : 0);
  arrays[prefix + "quantiles"] = space.quantiles;
  arrays[prefix + "weights"] = space.weights;
  arrays[prefix + "directions"] = single(space.directions ? 1 : 0);
  arrays[prefix + "centre"] = space.centre;
  arrays[prefix + "scale"] = space.scale;
  arrays[prefix + "projection"] = space.projection.cast<double>();
}

Space read_space(const ArrayReader& read, const std::string& prefix, const PointMap& map) {
  const Index features = map.features();
  const bool angular = read.integer(prefix + "angular", 0, 1) == 1;
  Space space{.metric = angular ? Metric::angular : Metric::euclidean,
              .roots = read.flag(prefix + "roots", false),
              .directions = read.flag(prefix + "directions", angular)};
  if (read.has(prefix + "quantiles"))
    space.quantiles = read.matrix(prefix + "quantiles", features, kAnySize);
  if (read.has(prefix + "weights")) space.weights = read.matrix(prefix + "weights", 1, features);
  if (!angular) {
    space.centre = read.matrix(prefix + "centre", 1, features);
    space.scale = read.matrix(prefix + "scale", 1, features);
  }
  if (read.has(prefix + "projection") || map.is_sparse()) {
    space.projection = read.matrix(prefix + "projection", features, kAnySize).cast<float>();
    if (!space.projection.allFinite())
      ArrayReader::refuse(prefix + "projection", "is out of range");
  }
  return space;
}

/// The steps before the space.
PointMap read_features(const ArrayReader& read) {
  PointMap map;
  if (read.has("used_columns")) {
    map.columns = read.integer("columns", 1);
    map.used = read.integers("used_columns", kAnySize, static_cast<int>(map.columns) - 1);
    if (std::ranges::adjacent_find(map.used, std::greater_equal()) != map.used.end()) {
      ArrayReader::refuse("used_columns", "is out of order");
    }
    return map;
  }
  map.filling.mean = read.matrix("fill_mean", 1, kAnySize);
  const Index d = map.filling.mean.cols();
  map.categories = read.integers("categories", kAnySize, static_cast<int>(d));
  const std::vector<int> widths = map.widths();
  map.columns = widths.empty() ? d : std::ssize(widths);
  if (!widths.empty() && std::reduce(widths.begin(), widths.end(), Index{0}) != d) {
    ArrayReader::refuse("categories", "does not fit the rest");
  }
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
  const Index features = map.features();
  if (read.has("clean_components")) {
    const Matrix& components = read.matrix("clean_components", kAnySize, features);
    map.cleaning = {read.number("clean_gamma", 0), components,
                    read.matrix("clean_singular_values", components.rows(), 1)};
  }
  return map;
}

}  // namespace

NamedArrays to_arrays(const PointCoding& coding) {
  const auto& [map, local, novelty, searched, by_subspaces] = coding;
  NamedArrays arrays{{"used_columns", as_row(map.used)},
                     {"categories", as_row(map.categories)},
                     {"fill_mean", map.filling.mean},
                     {"fill_scale", map.filling.scale},
                     {"fill_components", map.filling.components},
                     {"neighbours", single(local.neighbours)},
                     {"fit", single(local.fit)},
                     {"locality", single(local.locality)},
                     {"tolerance", single(local.tolerance)},
                     {"max_iterations", single(local.max_iterations)}};
  write_space(map.space, "", arrays);
  if (map.is_sparse()) arrays["columns"] = single(map.columns);
  if (searched > 0) arrays["searched"] = single(searched);
  if (by_subspaces) arrays["by_subspaces"] = single(1);
  if (novelty) {
    write_space(novelty->space, "novelty_", arrays);
    arrays["novelty_radius"] = single(novelty->radius);
    arrays["novelty_outside"] = single(novelty->outside);
  }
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

PointCoding from_arrays(const NamedArrays& arrays) {
  const ArrayReader read(arrays);
  PointCoding coding{read_features(read)};
  coding.map.space = read_space(read, "", coding.map);
  coding.local = {.metric = coding.map.space.metric,
                  .neighbours = read.integer("neighbours", 1),
                  .fit = read.number("fit", kLeastPositive),
                  .locality = read.number("locality", 0),
                  .tolerance = read.number("tolerance", 0, 1),
                  .max_iterations = read.integer("max_iterations", 1)};
  if (read.has("searched")) coding.searched = read.integer("searched", 1);
  coding.by_subspaces = read.flag("by_subspaces", false);
  if (read.has("novelty_radius")) {
    coding.novelty = {read_space(read, "novelty_", coding.map), read.number("novelty_radius", 0),
                      read.number("novelty_outside", 0)};
  }
  return coding;
}

}  // namespace lnrsi
