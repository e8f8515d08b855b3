#include "io/arrays/container.hpp"

#include <numeric>
#include <utility>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::io {
namespace {

class LoneArray : public Container {
 public:
  explicit LoneArray(Array array) : array_(std::move(array)) {
    add({"", array_.shape, array_.kind == Array::Kind::words});
  }
  Array read(std::size_t /*index*/) override { return std::move(array_); }

 private:
  Array array_;
};

}  // namespace

std::unique_ptr<Container> lone_array(Array array) {
  return std::make_unique<LoneArray>(std::move(array));
}

void check_variable_count(std::size_t count) {
  if (count <= kMostVariables) return;
  throw InputError(text("the file holds more than the limit of ", kMostVariables, " arrays"));
}

void check_nesting(Index depth) {
  if (depth <= kDeepestNesting) return;
  throw InputError(text("variables are nested deeper than the limit of ", kDeepestNesting));
}

void Container::add(Variable variable) {
  check_interrupt();
  check_variable_count(variables_.size() + 1);
  variables_.push_back(std::move(variable));
}

std::optional<std::size_t> Container::find(std::string_view name) const {
  if (name.starts_with('/')) name.remove_prefix(1);
  if (name.empty()) return {};
  std::vector<std::size_t> endings;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    const std::string& full = variables_[i].name;
    if (full == name) return i;
    if (!full.ends_with(name)) continue;
    const char before = full[full.size() - name.size() - 1];
    if (before == '.' || before == '/') endings.push_back(i);
  }
  return endings.size() == 1 ? std::optional(endings[0]) : std::nullopt;
}

std::size_t Container::named(std::string_view name) const {
  if (const auto index = find(name)) return *index;
  throw InputError(text("there is no variable ", cited(name), "; the file holds ", describe()));
}

std::vector<std::size_t> Container::with_axes(int least, int most) const {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    const int axes = long_axes(variables_[i].shape);
    if (!variables_[i].is_text && axes >= least && axes <= most) indices.push_back(i);
  }
  return indices;
}

std::size_t Container::choose_matrix(std::string_view name) const {
  if (!name.empty()) return named(name);
  if (variables_.size() == 1) return 0;
  const std::vector<std::size_t> matrices = with_axes(2);
  if (matrices.size() == 1) return matrices[0];
  if (matrices.empty()) throw InputError(text("there is no matrix; the file holds ", describe()));
  throw InputError(text("there are several matrices; choose with --var: ", describe(matrices)));
}

std::string Container::describe(const std::vector<std::size_t>& indices) const {
  std::vector<std::string> items;
  for (const std::size_t index : indices) {
    const Variable& variable = variables_[index];
    items.push_back(text(variable.name.empty() ? "one unnamed array" : cited(variable.name), " (",
                         variable.is_text ? "text" : describe_shape(variable.shape), ")"));
  }
  return items.empty() ? "no arrays" : listed(items);
}

std::string Container::describe() const {
  std::vector<std::size_t> all(variables_.size());
  std::iota(all.begin(), all.end(), 0);
  return describe(all);
}

}  // namespace lnrsi::io
