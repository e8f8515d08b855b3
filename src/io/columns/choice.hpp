#pragma once

#include <string>
#include <vector>

#include "io/tables/cells.hpp"
#include "lnrsi/types.hpp"

/// The one rule for which columns of a table are features, in a file or in a DataFrame.
namespace lnrsi::io {

struct OfferedColumn {
  enum class Holds {
    numbers,
    words,  ///< Its cells are places in `words`.
    text,   ///< Words that were not read, since they cannot be a category.
    dates,
    nothing,
  };
  enum class Request {
    none,
    declared,  ///< Its type says that it is a category.
    named,     ///< By the user.
    expected,  ///< By a model, whatever these few rows look like.
  };

  std::size_t place = 0;  ///< In the table.
  std::string name;
  Role role = Role::none;
  Holds holds = Holds::numbers;
  Request request = Request::none;
  Index slot = -1;  ///< Its column among the cells, if it holds numbers or words.
  std::vector<std::string> words;
  bool is_logical = false;  ///< Its numbers are True and False.
};

struct ColumnRules {
  bool leaves_out_dates = true;
  bool takes_categories = true;
  /// Whether the notes give the command's options, or else Python's.
  bool for_command = true;
  NumberStyle style;
  std::vector<std::string> missing;
  /// The number that a model without names expects, or 0. It settles what a few rows cannot.
  Index features = 0;
};

struct Feature {
  std::size_t offer = 0;
  std::vector<std::string> categories;  ///< Sorted. None for a column of numbers.
  /// For each of the offer's words, its place among those, or NaN if it means missing.
  std::vector<double> places;
};

struct ColumnChoice {
  std::vector<Feature> features;
  std::vector<std::string> notes;
};

/// Refuses a table without a feature, and a named column that cannot be one.
[[nodiscard]] ColumnChoice choose_columns(const Points& cells,
                                          const std::vector<OfferedColumn>& offers,
                                          const ColumnRules& rules);

/// Each feature's categories, or none at all if every feature holds numbers.
[[nodiscard]] std::vector<std::vector<std::string>> take_categories(ColumnChoice& choice);

/// Turns the offers into those that a model expects, each to be read as the model has it: by name,
/// or for a model with categories by position. If neither fits, they are unchanged.
void expect_columns(std::vector<OfferedColumn>& offers, const Columns& model,
                    std::vector<std::string>& notes);

}  // namespace lnrsi::io
