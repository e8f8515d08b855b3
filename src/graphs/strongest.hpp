#pragma once

#include <functional>
#include <string_view>

#include "graphs/method.hpp"
#include "linalg/products.hpp"

// Turns dense weights into a graph of each point's strongest ones.
namespace lnrsi {

/// How many weights to keep for each point: the option neighbours and its own, or else all of them
/// up to about a thousand points and fifty beyond.
/// Refuses a job whose graphs, with `other_bytes`, would not fit in memory.
[[nodiscard]] Index kept_weights(const MethodInput& input, std::string_view method,
                                 Summary& summary, double other_bytes = 0);

/// Fills `block` with the rows of an n x n matrix from row `first` on.
using RowSource = std::function<void(Index first, MatrixF& block)>;

/// The `count` largest entries by size in each row, less any that are rounding errors beside the
/// row's largest. The matrix is never held whole.
[[nodiscard]] Graph strongest_weights(Index n, Index count, const RowSource& source);

/// The same for the matrix left * right^T. Among many points they come from a neighbour search,
/// which may miss a few.
[[nodiscard]] Graph strongest_products(const MatrixF& left, const MatrixF& right, Index count,
                                       std::uint64_t seed);

/// Replaces each weight of a graph by that entry of left * right^T.
void set_to_products(Graph& graph, const MatrixF& left, const MatrixF& right);

/// A representation, with the mean of its magnitudes and their transpose as the affinity.
[[nodiscard]] LearnedGraph with_plain_affinity(Graph&& representation);

/// The same after dividing each row by its largest entry, so that every point has a strong edge.
[[nodiscard]] LearnedGraph with_balanced_affinity(Graph&& representation);

}  // namespace lnrsi
