#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "linalg/sparse.hpp"

namespace lnrsi {

/// Sums weights into the entries of a sparse matrix whose rows have few.
class Tally {
 public:
  Tally(Index rows, Index columns) : rows_(rows), columns_(columns) {}

  void add(Index row, int column, float weight) {
    for (auto& entry : rows_[row]) {
      if (entry.first != column) continue;
      entry.second += weight;
      return;
    }
    if (rows_[row].empty()) rows_[row].reserve(kUsualEntries);
    rows_[row].emplace_back(column, weight);
  }

  [[nodiscard]] SparseRows sums() {
    for (auto& row : rows_) std::ranges::sort(row);
    return assemble_graph(std::ssize(rows_), columns_, [&](Index row, const auto& emit) {
      for (const auto& [column, weight] : rows_[row]) emit(column, weight);
    });
  }

 private:
  static constexpr std::size_t kUsualEntries = 12;

  std::vector<std::vector<std::pair<int, float>>> rows_;
  Index columns_;
};

/// Calls visit(row, column, value).
void for_each_entry(const SparseRows& matrix, const auto& visit) {
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (SparseRows::InnerIterator entry(matrix, row); entry; ++entry)
      visit(row, entry.index(), entry.value());
  }
}

}  // namespace lnrsi
