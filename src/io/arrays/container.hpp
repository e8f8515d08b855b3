#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/arrays/array.hpp"

namespace lnrsi::io {

inline constexpr std::size_t kMostVariables = 100'000;
inline constexpr int kDeepestNesting = 64;

/// Each refuses a number beyond its limit.
void check_variable_count(std::size_t count);
void check_nesting(Index depth);

struct Variable {
  std::string name;  ///< With the path to it: "Data.ySparse", "train/data".
  Shape shape;
  bool is_text = false;
};

/// A file of named arrays. Opening it lists them, and only those that are asked for are read.
class Container {
 public:
  Container() = default;
  virtual ~Container() = default;
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
  [[nodiscard]] virtual Array read(std::size_t index) = 0;

  /// The variable with this full name, or the only one whose path ends in it.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  /// The same, but refuses an unknown name.
  [[nodiscard]] std::size_t named(std::string_view name) const;
  /// The variables of numbers that have from `least` to `most` axes longer than 1.
  [[nodiscard]] std::vector<std::size_t> with_axes(int least, int most = kMostAxes) const;
  /// The one that is named or else the lone matrix. Refuses with the choices if there are several.
  [[nodiscard]] std::size_t choose_matrix(std::string_view name) const;
  /// Names and sizes, for messages.
  [[nodiscard]] std::string describe(const std::vector<std::size_t>& indices) const;
  [[nodiscard]] std::string describe() const;

 protected:
  void add(Variable variable);

 private:
  std::vector<Variable> variables_;
};

/// A container of one array without a name, which can be read once.
[[nodiscard]] std::unique_ptr<Container> lone_array(Array array);

}  // namespace lnrsi::io
