#pragma once

#include <string>
#include <vector>

#include "io/tables/layout.hpp"

namespace lnrsi::io {

/// The cells of a table's rows.
struct Table {
  /// The columns of numbers, of categories and of unknown kind. A missing cell is NaN. An infinite
  /// number is refused, so infinity stands for text in a column of unknown kind.
  Matrix numbers;
  std::vector<std::vector<std::string>> words;  ///< Each column of words.
  std::vector<Index> slots;                     ///< Each column's place in `numbers` or `words`.
  std::vector<Index> lines;                     ///< Each row's line, from 1.
  std::vector<std::string> notes;
  /// For each column of `numbers`, the cells that its numbers stand for, if it holds categories.
  /// Empty if none does.
  std::vector<std::vector<std::string>> categories;
};

/// Parses on the job's threads. Refuses the first bad row or cell, naming its line.
[[nodiscard]] Table parse_table(const Layout& layout);

}  // namespace lnrsi::io
