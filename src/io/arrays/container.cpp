#include "io/arrays/container.hpp"

#include <algorithm>
#include <utility>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::io {

std::unique_ptr<Container> lone_array(Array array) {
  auto file = std::make_unique<Container>();
  Variable variable{"", array.shape, array.kind == Array::Kind::words};
  file->add(std::move(variable), [array = std::move(array)]() mutable { return std::move(array); });
  return file;
}

void check_variable_count(std::size_t count) {
  if (count <= kMostVariables) return;
  throw InputError(text("the file holds more than the limit of ", kMostVariables, " arrays"));
}

void check_nesting(Index depth) {
  if (depth <= kDeepestNesting) return;
  throw InputError(text("variables are nested deeper than the limit of ", kDeepestNesting));
}

void Container::add(Variable variable, Loader loader) {
  check_interrupt();
  check_variable_count(variables_.size() + 1);
  variables_.push_back(std::move(variable));
  loaders_.push_back(std::move(loader));
}

Array Container::read(std::size_t index) {
  const Variable& variable = variables_[index];
  if (variable.obstacle.empty()) return loaders_[index]();
  throw InputError(cited(variable.name) + " " + variable.obstacle);
}

std::vector<std::string> Container::read_names(const std::string& name, Index count) {
  const auto found = std::ranges::find(variables_, name, &Variable::name);
  if (name.empty() || found == variables_.end() || !found->obstacle.empty()) return {};
  std::vector<std::string> names = to_words(read(found - variables_.begin()));
  if (std::ssize(names) != count) names.clear();
  return names;
}

std::optional<std::size_t> Container::find_labels(const std::string& name) const {
  if (name.empty()) return {};
  const auto found = std::ranges::find(variables_, label_folder + name, &Variable::name);
  return found != variables_.end() ? found - variables_.begin() : find(name);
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
    const Variable& variable = variables_[i];
    if (variable.is_text || variable.standing == Variable::Standing::aside) continue;
    const int axes =
        variable.standing == Variable::Standing::may_be_matrix ? 2 : long_axes(variable.shape);
    if (axes >= least && axes <= most) indices.push_back(i);
  }
  return indices;
}

std::size_t Container::choose_matrix(std::string_view name) const {
  if (!name.empty()) return named(name);
  if (!main_matrix.empty()) {
    const auto found = std::ranges::find(variables_, main_matrix, &Variable::name);
    if (found != variables_.end()) return found - variables_.begin();
    throw InputError(text("there is no matrix ", cited(main_matrix),
                          "; choose another with --var: ", describe(with_axes(2))));
  }
  if (variables_.size() == 1) return 0;
  std::vector<std::size_t> matrices = with_axes(2);
  const auto is_logical = [&](std::size_t i) {
    return variables_[i].standing == Variable::Standing::logical;
  };
  double largest = 0;
  for (const std::size_t i : matrices) {
    if (!is_logical(i)) largest = std::max(largest, element_count(variables_[i].shape));
  }
  std::erase_if(matrices, [&](std::size_t i) {
    return is_logical(i) && element_count(variables_[i].shape) <= largest;
  });
  if (matrices.size() == 1) return matrices[0];
  if (matrices.empty()) throw InputError(text("there is no matrix; the file holds ", describe()));
  throw InputError(text("there are several matrices; choose with --var: ", describe(matrices)));
}

std::string Container::describe(const std::vector<std::size_t>& indices) const {
  std::vector<std::string> items;
  for (const std::size_t index : indices) {
    const Variable& variable = variables_[index];
    items.push_back(text(variable.name.empty() ? "one unnamed array" : cited(variable.name), " (",
                         !variable.obstacle.empty()
                             ? variable.obstacle.substr(0, variable.obstacle.find(';'))
                         : variable.is_text ? "text"
                                            : describe_shape(variable.shape),
                         ")"));
  }
  return items.empty() ? "no arrays" : listed(items);
}

std::string Container::describe(std::string_view start) const {
  std::vector<std::size_t> all;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    if (variables_[i].name.starts_with(start)) all.push_back(i);
  }
  return describe(all);
}

}  // namespace lnrsi::io
