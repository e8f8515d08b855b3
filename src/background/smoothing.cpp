#include "background/smoothing.hpp"

#include <algorithm>
#include <vector>

#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

/// Solves every column exactly, given the evidence and what was heard along the rows. `messages`
/// becomes what each pixel hears from above and below. `carried` has room for a row.
LNRSI_VECTORISED void sweep_columns(const std::int16_t* evidence, const std::int16_t* links,
                                    Index rows, Index cols, const std::int16_t* heard,
                                    std::int16_t* messages, std::int16_t* carried) {
  const auto pass_on = [](std::int16_t belief, std::int16_t link) {
    return std::max(std::min(belief, link), static_cast<std::int16_t>(-link));
  };
  std::fill_n(messages, cols, 0);
  for (Index y = 0; y + 1 < rows; ++y) {
    const Index start = y * cols;
#pragma omp simd
    for (Index i = start; i < start + cols; ++i)
      messages[i + cols] = pass_on(evidence[i] + heard[i] + messages[i], links[i]);
  }
  std::fill_n(carried, cols, 0);
  for (Index y = rows - 1; y > 0; --y) {
    const Index start = y * cols;
#pragma omp simd
    for (Index x = 0; x < cols; ++x) {
      const Index i = start + x;
      carried[x] = pass_on(evidence[i] + heard[i] + carried[x], links[i - cols]);
      messages[i - cols] += carried[x];
    }
  }
}

using Eight __attribute__((vector_size(16), aligned(2), may_alias)) = std::int16_t;

LNRSI_VECTORISED void turn_costs(const std::int16_t* in, Index rows, Index cols,
                                 std::int16_t* out) {
  constexpr Index kSide = 8;
  const Index whole_rows = rows / kSide * kSide;
  const Index whole_cols = cols / kSide * kSide;
  for (Index y = 0; y < whole_rows; y += kSide) {
    for (Index x = 0; x < whole_cols; x += kSide) {
      Eight lines[kSide];
#pragma GCC unroll 8
      for (Index i = 0; i < kSide; ++i)
        lines[i] = *reinterpret_cast<const Eight*>(in + (y + i) * cols + x);
#pragma GCC unroll 3
      for (int round = 0; round < 3; ++round) {  // Three perfect shuffles transpose a square of 8.
        Eight next[kSide];
#pragma GCC unroll 4
        for (Index i = 0; i < kSide / 2; ++i) {
          next[2 * i] = __builtin_shufflevector(lines[i], lines[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
          next[2 * i + 1] =
              __builtin_shufflevector(lines[i], lines[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
        }
#pragma GCC unroll 8
        for (Index i = 0; i < kSide; ++i) lines[i] = next[i];
      }
#pragma GCC unroll 8
      for (Index i = 0; i < kSide; ++i)
        *reinterpret_cast<Eight*>(out + (x + i) * rows + y) = lines[i];
    }
  }
  for (Index y = 0; y < rows; ++y) {
    for (Index x = y < whole_rows ? whole_cols : 0; x < cols; ++x)
      out[x * rows + y] = in[y * cols + x];
  }
}

void turn(const Costs& costs, Costs& turned) {
  turned.resize(costs.cols(), costs.rows());
  turn_costs(costs.data(), costs.rows(), costs.cols(), turned.data());
}

}  // namespace

const Costs& FieldSolver::beliefs(const LabelField& field) {
  const Index rows = field.evidence.rows();
  const Index cols = field.evidence.cols();
  turn(field.evidence, turned_evidence_);
  turn(field.right, turned_right_);
  std::vector<std::int16_t> carried(std::max(rows, cols));
  const auto sweep = [&](const Costs& evidence, const Costs& links, const Costs& heard,
                         Costs& messages) {
    messages.resizeLike(evidence);
    sweep_columns(evidence.data(), links.data(), evidence.rows(), evidence.cols(), heard.data(),
                  messages.data(), carried.data());
  };
  heard_.setZero(rows, cols);
  sweep(field.evidence, field.down, heard_, messages_);
  turn(messages_, turned_heard_);
  sweep(turned_evidence_, turned_right_, turned_heard_, turned_messages_);
  turn(turned_messages_, heard_);
  sweep(field.evidence, field.down, heard_, messages_);
  messages_ += heard_ + field.evidence;
  return messages_;
}

}  // namespace lnrsi
