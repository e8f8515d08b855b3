#pragma once

#include <functional>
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

inline constexpr const char* kComplexObstacle = "holds complex numbers; save real ones";

struct Variable {
  /// How it counts when a file's lone matrix is sought.
  enum class Standing {
    plain,
    logical,        ///< It yields to a matrix of numbers that is as large.
    aside,          ///< Not at all: another name of an array, or a part of one.
    may_be_matrix,  ///< As a matrix, whatever its shape.
  };

  std::string name;  ///< With the path to it: "Data.ySparse", "train/data".
  Shape shape;
  bool is_text = false;
  Standing standing = Standing::plain;
  /// Why it cannot be read, to follow its name: "holds complex numbers". Empty if it can.
  std::string obstacle;
  /// The variables that name its rows and its columns, if any.
  std::string row_names;
  std::string column_names;
};

/// A file of named arrays. Opening it lists them, and only those that are asked for are read.
class Container {
 public:
  using Loader = std::function<Array()>;

  void add(Variable variable, Loader loader = {});
  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
  [[nodiscard]] Array read(std::size_t index);
  /// The words of the variable of this full name, if it has `count` of them. Otherwise none.
  [[nodiscard]] std::vector<std::string> read_names(const std::string& name, Index count);

  /// The matrix that the format itself makes the data, if it does.
  std::string main_matrix;
  /// Where the format keeps what is known about each point, such as "obs/".
  std::string label_folder;

  /// The variable with this full name, or the only one whose path ends in it.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  /// The same, but first in the folder of labels.
  [[nodiscard]] std::optional<std::size_t> find_labels(const std::string& name) const;
  /// As find(), but refuses an unknown name.
  [[nodiscard]] std::size_t named(std::string_view name) const;
  /// The variables of numbers that have from `least` to `most` axes longer than 1.
  [[nodiscard]] std::vector<std::size_t> with_axes(int least, int most = kMostAxes) const;
  /// The one that is named or else the lone matrix. Refuses with the choices if there are several.
  [[nodiscard]] std::size_t choose_matrix(std::string_view name) const;
  /// Names and sizes, for messages.
  [[nodiscard]] std::string describe(const std::vector<std::size_t>& indices) const;
  /// Those of all the variables whose names start so.
  [[nodiscard]] std::string describe(std::string_view start = "") const;

 private:
  std::vector<Variable> variables_;
  std::vector<Loader> loaders_;
};

/// A container of one array without a name, which can be read once.
[[nodiscard]] std::unique_ptr<Container> lone_array(Array array);

}  // namespace lnrsi::io
