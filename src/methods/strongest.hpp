#pragma once

#include <functional>
#include <string_view>

#include "linalg/products.hpp"
#include "methods/method.hpp"

// Turns dense weights into a graph of each point's strongest ones.
namespace lnrsi {

/// The largest absolute value in a row.
[[nodiscard]] float largest_size(const float* row, Index n);

/// How many weights to keep for each point: the option neighbours and its own, or else all of them
/// up to about a thousand points and a twentieth of them from five thousand.
/// Refuses a job whose graphs, with `other_bytes`, would not fit in memory.
[[nodiscard]] Index kept_weights(const MethodInput& input, std::string_view method,
                                 Summary& summary, double other_bytes = 0);

/// Fills `block` with the rows of an n x n matrix from row `first` on.
using RowSource = std::function<void(Index first, MatrixF& block)>;

/// The `count` largest entries by size in each row, less any that are rounding errors beside the
/// row's largest. The matrix is never held whole.
[[nodiscard]] Graph strongest_weights(Index n, Index count, const RowSource& source);

/// The same for the matrix left * right^T.
[[nodiscard]] Graph strongest_products(const Matrix& left, const Matrix& right, Index count);

/// A representation, with the mean of its magnitudes and their transpose as the affinity.
[[nodiscard]] LearnedGraph with_plain_affinity(Graph&& representation);

/// The same after dividing each row by its largest entry, so that every point has a strong edge.
[[nodiscard]] LearnedGraph with_balanced_affinity(Graph&& representation);

}  // namespace lnrsi
