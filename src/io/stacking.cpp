#include "io/stacking.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/sparse.hpp"
#include "io/input.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi::io {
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

/// Renumbers a column of categories by a longer sorted list.
void recode_column(Dataset& table, Index column, const std::vector<std::string>& all) {
  std::vector<double> places;
  for (const std::string& word : table.categories[column]) {
    places.push_back(static_cast<double>(std::ranges::lower_bound(all, word) - all.begin()));
  }
  if (!places.empty()) {
    for (double& cell : std::get<Matrix>(table.values).col(column)) {
      if (!std::isnan(cell)) cell = places[static_cast<std::size_t>(cell)];
    }
  }
  table.categories[column] = all;
}

bool has_numbers(const Dataset& table, Index column) {
  const Points points = table.points();
  for (Index row = 0; table.categories[column].empty() && row < points.rows(); ++row) {
    if (!std::isnan(points(row, column))) return true;
  }
  return false;
}

void share_categories(Dataset& stack, Dataset& part) {
  if (stack.categories.empty() && part.categories.empty()) return;
  const Index d = stack.points().cols();
  stack.categories.resize(d);
  part.categories.resize(d);
  if (stack.sparse || part.sparse)
    throw InputError("a sparse matrix cannot be stacked with categories");
  for (Index j = 0; j < d; ++j) {
    std::vector<std::string> all;
    std::ranges::set_union(stack.categories[j], part.categories[j], std::back_inserter(all));
    if (all.empty()) continue;
    if (has_numbers(stack, j) || has_numbers(part, j)) {
      throw InputError(text("feature ", j + 1, " holds words in one input and numbers in another"));
    }
    recode_column(stack, j, all);
    recode_column(part, j, all);
  }
}

/// Grows the stack in place where it can, so that the data is not held twice.
void stack_dense(Dataset& stack, const Points& bottom) {
  const Points top = stack.points();
  const bool as_float = top.is_float() && bottom.is_float();
  const bool in_place = !stack.transposed && top.is_float() == as_float;
  require_memory(double((in_place ? 0 : top.rows()) + bottom.rows()) * double(top.cols()) *
                     (as_float ? sizeof(float) : sizeof(double)),
                 "stacking the inputs");
  if (!in_place) stack.values = as_float ? Values(top.copy<float>()) : Values(top.copy<double>());
  stack.transposed = false;
  const auto grow = [&]<typename Scalar>(RowMatrix<Scalar>& values) {
    constexpr Index kRowsPerCopy = 256;
    values.conservativeResize(top.rows() + bottom.rows(), Eigen::NoChange);
    parallel_blocks(bottom.rows(), kRowsPerCopy, [&](Index first, Index count) {
      const auto block = bottom.middle_rows(first, count).template copy<Scalar>();
      std::copy_n(block.data(), block.size(), &values(top.rows() + first, 0));
    });
  };
  std::visit(grow, stack.values);
}

void make_sparse(Dataset& dataset) {
  if (dataset.sparse) return;
  auto sparse = std::make_shared<SparseRows>();
  take_over(*sparse, nonzero_rows(dataset.points()));
  dataset.sparse = std::move(sparse);
  dataset.values = Matrix();
  dataset.transposed = false;
}

void stack_sparse(SparseRows& top, const SparseRows& bottom) {
  const Index rows = top.rows();
  const Index held = top.nonZeros();
  const Index count = held + bottom.nonZeros();
  if (std::max(count, rows + bottom.rows()) >= std::numeric_limits<int>::max()) {
    throw InputError("the stack would pass the limit of 2^31 rows or sparse entries");
  }
  const Index copied = count > top.data().allocatedSize() ? count : count - held;
  require_memory(double(copied) * (sizeof(float) + sizeof(int)), "stacking the inputs");
  top.conservativeResize(rows + bottom.rows(), top.cols());
  top.data().resize(count, 1);  // Room for as many again, so that a long stack is seldom copied.
  std::copy_n(bottom.innerIndexPtr(), count - held, top.innerIndexPtr() + held);
  std::copy_n(bottom.valuePtr(), count - held, top.valuePtr() + held);
  for (Index i = 1; i <= bottom.rows(); ++i) {
    top.outerIndexPtr()[rows + i] = static_cast<int>(held) + bottom.outerIndexPtr()[i];
  }
}

}  // namespace

void stack_points(Dataset& stack, Dataset& part) {
  check_stackable(stack, part);
  share_categories(stack, part);
  if (stack.sparse || part.sparse) {
    make_sparse(stack);
    make_sparse(part);
    stack_sparse(*stack.sparse, *part.sparse);
  } else {
    stack_dense(stack, part.points());
  }
  stack.stored_shape.clear();
  if (stack.names.empty() || part.names.empty()) {
    stack.names.clear();
  } else {
    append(stack.names, part.names);
  }
}

}  // namespace lnrsi::io
