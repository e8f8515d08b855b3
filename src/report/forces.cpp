#include "report/forces.hpp"

#include <array>
#include <cmath>

#include "base/job.hpp"
#include "base/random.hpp"
#include "base/vectorised.hpp"

namespace lnrsi::report {
namespace {

/// Against the links' pull of 1. More would tear one cloud into false islands.
constexpr float kRepulsion = 1;
/// Within this squared distance the push fades, so that no step is wild.
constexpr float kSoftCore = 0.01F;
/// Keeps unlinked pieces from drifting off, which would leave each a speck.
constexpr float kGravity = 3e-4F;
/// How many others push each node at each step.
constexpr int kPushers = 32;
/// The share of a new force in the running mean, and in the running size.
constexpr float kMeanRate = 0.5F;
constexpr float kSizeRate = 0.1F;
constexpr int kSettlingSteps = 150;

/// How far along the order each pusher lies from the node that it pushes. Being the same for all
/// nodes, they let vector instructions read whole runs.
using Offsets = std::array<Index, kPushers>;

/// `x` and `y` hold the positions twice over, so that no offset wraps.
LNRSI_VECTORISED void sum_forces(const Graph& links, const Offsets& offsets, const float* x,
                                 const float* y, float* fx, float* fy) {
  const Index n = links.rows();
  const int* const starts = links.outerIndexPtr();
  const int* const others = links.innerIndexPtr();
  const float* const weights = links.valuePtr();
  for (Index i = 0; i < n; ++i) {
    float along_x = -kGravity * x[i];
    float along_y = -kGravity * y[i];
    for (int edge = starts[i]; edge < starts[i + 1]; ++edge) {
      const float dx = x[others[edge]] - x[i];
      const float dy = y[others[edge]] - y[i];
      const float pull = weights[edge] / (1 + dx * dx + dy * dy);
      along_x += pull * dx;
      along_y += pull * dy;
    }
    fx[i] = along_x;
    fy[i] = along_y;
  }
  for (const Index offset : offsets) {
#pragma omp simd
    for (Index i = 0; i < n; ++i) {
      const float dx = x[i] - x[i + offset];
      const float dy = y[i] - y[i + offset];
      const float square = dx * dx + dy * dy;
      const float push = kRepulsion / kPushers / ((kSoftCore + square) * (1 + square));
      fx[i] += push * dx;
      fy[i] += push * dy;
    }
  }
}

}  // namespace

// Each node goes along its recent mean force, over that force's recent size (Adam; Kingma and Ba,
// 2015), in steps that shrink to nothing. A step is too short for threads to pay.
void settle(const Graph& links, Plane& positions) {
  const Index n = links.rows();
  Plane before(2, 2 * n);
  Plane forces(2, n);
  Plane mean = Plane::Zero(2, n);
  Eigen::Array<float, 1, Eigen::Dynamic> square = mean.row(0);
  Random random(0);
  for (int step = 0; step < kSettlingSteps; ++step) {
    check_interrupt();
    before << positions, positions;
    Offsets offsets{};
    for (Index& offset : offsets) offset = random.below(n);
    const float length = 1 - static_cast<float>(step) / kSettlingSteps;
    sum_forces(links, offsets, &before(0, 0), &before(1, 0), &forces(0, 0), &forces(1, 0));
    mean += kMeanRate * (forces - mean);
    square +=
        (step == 0 ? 1 : kSizeRate) * (forces.row(0).square() + forces.row(1).square() - square);
    for (const int axis : {0, 1})
      positions.row(axis) += length * mean.row(axis) / (square + 1e-12F).sqrt();
  }
}

}  // namespace lnrsi::report
