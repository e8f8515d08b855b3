#include "motion/rigid/projection.hpp"

#include <algorithm>

#include <Eigen/LU>

#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

/// Relative damping of the normal equations, which planar and tiny groups leave singular.
constexpr float kProjectionRidge = 1e-5F;

struct Projection {
  float u;
  float v;
  float inverse_depth;
};

[[gnu::always_inline]] inline Projection project(const float* camera, float x, float y, float z) {
  const float depth = camera[8] * x + camera[9] * y + camera[10] * z + camera[11];
  const float inverse = 1 / (depth > kNearestDepth ? depth : kNearestDepth);
  return {(camera[0] * x + camera[1] * y + camera[2] * z + camera[3]) * inverse,
          (camera[4] * x + camera[5] * y + camera[6] * z + camera[7]) * inverse, inverse};
}

/// A camera's normal equations, from h = (X, Y, Z, 1) / depth and the projection (u, v).
struct CameraSums {
  float moments[4][10];  ///< The lower triangle of h h^T, times 1, -u, -v and u^2 + v^2.
  float descent[3][4];   ///< For each row of the camera.
};

LNRSI_VECTORISED CameraSums camera_sums(const TrackTable& table, Index frame, const float* points,
                                        const float* weights, const Camera& camera) {
  float moments[4][10][kLanes] = {};
  float descent[3][4][kLanes] = {};
  const Index n = table.padded();
  const float* const x = table.x.data() + frame * n;
  const float* const y = table.y.data() + frame * n;
  const float* const seen = table.seen.data() + frame * n;
  for (Index block = 0; block < n; block += kLanes) {
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) {
      const Index i = block + lane;
      const float point[4] = {points[i], points[n + i], points[2 * n + i], 1};
      const auto [u, v, inverse] = project(camera.data(), point[0], point[1], point[2]);
      const float du = x[i] - u;
      const float dv = y[i] - v;
#pragma GCC unroll 4
      for (int row = 0; row < 4; ++row) {
        const float weighted = weights[i] * seen[i] * inverse * point[row];
        descent[0][row][lane] += weighted * du;
        descent[1][row][lane] += weighted * dv;
        descent[2][row][lane] -= weighted * (u * du + v * dv);
#pragma GCC unroll 4
        for (int col = 0; col <= row; ++col) {
          const int at = row * (row + 1) / 2 + col;
          const float moment = weighted * (inverse * point[col]);
          moments[0][at][lane] += moment;
          moments[1][at][lane] -= moment * u;
          moments[2][at][lane] -= moment * v;
          moments[3][at][lane] += moment * (u * u + v * v);
        }
      }
    }
  }
  const auto total = [](const float* lanes) {
    return Eigen::Map<const Eigen::Matrix<float, kLanes, 1>>(lanes).sum();
  };
  CameraSums sums;
  for (int i = 0; i < 40; ++i) sums.moments[i / 10][i % 10] = total(moments[i / 10][i % 10]);
  for (int i = 0; i < 12; ++i) sums.descent[i / 4][i % 4] = total(descent[i / 4][i % 4]);
  return sums;
}

Eigen::Matrix4d from_lower_triangle(const float* packed) {
  Eigen::Matrix4d full;
  for (int row = 0; row < 4; ++row) {
    for (int col = 0; col <= row; ++col) full(row, col) = full(col, row) = *packed++;
  }
  return full;
}

/// One lane's worth of tracks. `algebraic` and `length` are 0 or 1, so that nothing branches.
LNRSI_VECTORISED void step_point_block(const TrackTable& table, Index first, Index block,
                                       std::span<const Camera> cameras, float algebraic,
                                       float flatness, float length, float* points, float* errors) {
  const Index n = table.padded();
  float* const px = points + block;
  float* const py = px + n;
  float* const pz = py + n;
  float normal[6][kLanes] = {};
  float descent[3][kLanes] = {};
  float error[kLanes] = {};
  Index offset = first * n + block;
  for (const Camera& next : cameras) {
    const float* const camera = next.data();
    const float* const x = table.x.data() + offset;
    const float* const y = table.y.data() + offset;
    const float* const seen = table.seen.data() + offset;
    offset += n;
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) {
      const auto [u, v, inverse] = project(camera, px[lane], py[lane], pz[lane]);
      const float du = (x[lane] - u) * seen[lane];
      const float dv = (y[lane] - v) * seen[lane];
      error[lane] += du * du + dv * dv;
      float slope_u[3];
      float slope_v[3];
#pragma GCC unroll 3
      for (int row = 0; row < 3; ++row) {
        const float scale = inverse * seen[lane];
        slope_u[row] = (camera[row] - (u + algebraic * du) * camera[8 + row]) * scale;
        slope_v[row] = (camera[4 + row] - (v + algebraic * dv) * camera[8 + row]) * scale;
        descent[row][lane] += slope_u[row] * du + slope_v[row] * dv;
#pragma GCC unroll 3
        for (int col = 0; col <= row; ++col) {
          normal[row * (row + 1) / 2 + col][lane] +=
              slope_u[row] * slope_u[col] + slope_v[row] * slope_v[col];
        }
      }
    }
  }
  constexpr float kDamped = 1 + kProjectionRidge;
  constexpr float kLeastPivot = 1e-10F;
#pragma omp simd
  for (int lane = 0; lane < kLanes; ++lane) {  // A 3 x 3 solve by L D L^T in each lane.
    const float d0 = normal[0][lane] * kDamped + kLeastPivot;
    const float l10 = normal[1][lane] / d0;
    const float l20 = normal[3][lane] / d0;
    const float d1 = normal[2][lane] * kDamped + kLeastPivot - l10 * normal[1][lane];
    const float coupling = normal[4][lane] - l20 * normal[1][lane];
    const float l21 = coupling / d1;
    const float d2 =
        normal[5][lane] * kDamped + kLeastPivot + flatness - l20 * normal[3][lane] - l21 * coupling;
    const float g0 = descent[0][lane];
    const float g1 = descent[1][lane] - l10 * g0;
    const float g2 = descent[2][lane] - l20 * g0 - l21 * g1;
    const float dz = g2 / d2;
    const float dy = g1 / d1 - l21 * dz;
    const float dx = g0 / d0 - l10 * dy - l20 * dz;
    px[lane] += length * dx;
    py[lane] += length * dy;
    pz[lane] += length * dz;
    const float left =
        error[lane] - length * (dx * g0 + dy * descent[1][lane] + dz * descent[2][lane]);
    errors[block + lane] = left < 0 ? 0 : left;
  }
}

}  // namespace

void step_camera(const TrackTable& table, Index frame, const Structure& points,
                 const VectorF& weights, float stiffness, Camera& camera) {
  const CameraSums sums = camera_sums(table, frame, points.data(), weights.data(), camera);
  const auto descent = [&](int row) -> Eigen::Vector4d {
    return Eigen::Map<const Eigen::Vector4f>(sums.descent[row]).cast<double>();
  };
  // The first two rows share one 4 x 4 block, and are eliminated to solve for the third.
  Eigen::Matrix4d shared = from_lower_triangle(sums.moments[0]);
  if (shared.trace() == 0) return;
  const double ridge = kProjectionRidge * shared.trace();
  shared.diagonal().array() += ridge;
  const Eigen::Matrix4d inverse = shared.inverse();
  const Eigen::Matrix<double, 4, 3> with_u = from_lower_triangle(sums.moments[1]).leftCols<3>();
  const Eigen::Matrix<double, 4, 3> with_v = from_lower_triangle(sums.moments[2]).leftCols<3>();
  const Eigen::Matrix<double, 4, 3> by_u = inverse * with_u;
  const Eigen::Matrix<double, 4, 3> by_v = inverse * with_v;
  Eigen::Matrix3d reduced = from_lower_triangle(sums.moments[3]).topLeftCorner<3, 3>() -
                            with_u.transpose() * by_u - with_v.transpose() * by_v;
  reduced.diagonal().array() += ridge + stiffness;
  const Eigen::Vector3d perspective = camera.row(2).head<3>().cast<double>();
  const Eigen::Vector3d tilt =
      reduced.inverse() * (descent(2).head<3>() - by_u.transpose() * descent(0) -
                           by_v.transpose() * descent(1) - stiffness * perspective);
  camera.row(0) += (inverse * descent(0) - by_u * tilt).cast<float>();
  camera.row(1) += (inverse * descent(1) - by_v * tilt).cast<float>();
  camera.row(2).head<3>() += tilt.cast<float>();
}

VectorF step_points(const TrackTable& table, Index first, std::span<const Camera> cameras,
                    PointStep kind, bool flat, Structure& points) {
  constexpr float kImmovable = 1e20F;
  VectorF errors(table.padded());
  for (Index block = 0; block < table.padded(); block += kLanes) {
    step_point_block(table, first, block, cameras, kind == PointStep::algebraic ? 1 : 0,
                     flat ? kImmovable : 0, kind == PointStep::measure ? 0 : 1, points.data(),
                     errors.data());
  }
  return errors;
}

}  // namespace lnrsi
