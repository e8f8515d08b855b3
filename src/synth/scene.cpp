#include <algorithm>
#include <limits>

#include <Eigen/Geometry>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "synth/damage.hpp"

// The scene fills the cube from -1 to 1, and the camera looks along z.
namespace lnrsi {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

constexpr double kSceneWidth = 640;
constexpr double kSceneHeight = 480;
constexpr double kPixelsPerUnit = 160;
constexpr double kBodyRadius = 0.35;
/// The camera's distance at full perspective. No point can reach it.
constexpr double kNearestCamera = 3;
/// The most that a body turns about each axis (in radians) and moves along it, at each order.
constexpr double kLargestTurn = 0.4;
constexpr double kLargestShift = 0.25;
constexpr double kWalkStep = 3;  // Pixels.

Vector3d point_in_cube(double radius, Random& random) {
  Vector3d point;
  for (double& value : point) value = radius * (2 * random.uniform() - 1);
  return point;
}

/// A body's motion as the camera sees it: a turn about its centre and a shift, both accelerating.
struct RigidBody {
  double radius;
  Vector3d centre;
  Vector3d spin;
  Vector3d spin_change;
  Vector3d velocity;
  Vector3d acceleration;

  RigidBody(double size, Random& random)
      : radius(size),
        centre(point_in_cube(1 - size, random)),
        spin(point_in_cube(kLargestTurn, random)),
        spin_change(point_in_cube(kLargestTurn, random)),
        velocity(point_in_cube(kLargestShift, random)),
        acceleration(point_in_cube(kLargestShift, random)) {}

  /// Time runs from 0 to 1.
  [[nodiscard]] Vector3d place(const Vector3d& offset, double time) const {
    const Vector3d turn = time * (spin + time * spin_change);
    return centre + time * (velocity + time * acceleration) +
           Eigen::AngleAxisd(turn.norm(), turn.normalized()) * offset;
  }
};

Vector2d project_to_pixels(const Vector3d& point, double perspective) {
  const double depth = 1 + perspective * point.z() / kNearestCamera;
  return Vector2d(kSceneWidth, kSceneHeight) / 2 + kPixelsPerUnit / depth * point.head<2>();
}

void check_scene_options(const SceneOptions& options) {
  constexpr double kMost = std::numeric_limits<int>::max();
  check_between("points", options.points, 1, kMost);
  check_k(options.k, options.points);
  check_between("frames", options.frames, 2, kMost);
  check_size("noise", options.noise);
  check_between("perspective", options.perspective, 0, 1);
  check_between("broken", options.broken, 0, 1);
  check_between("outliers", options.outliers, 0, 1);
}

}  // namespace

Synthetic make_scene(const SceneOptions& options) {
  const Job job({});
  check_scene_options(options);
  const Index n = options.points;
  const Index frames = options.frames;
  require_memory(16.0 * n * frames, text("generating ", n, " tracks of ", frames, " frames"));
  Random random(options.seed);
  std::vector<RigidBody> bodies;
  bodies.reserve(options.k);
  for (int body = 0; body < options.k; ++body) {
    bodies.emplace_back(body == 0 ? 1 : kBodyRadius, random);
  }

  Synthetic data{Matrix(n, 2 * frames), Labels(n)};
  for_each_random_row(n, random, [&](Index row, Random& local) {
    data.labels[row] = static_cast<int>(row * options.k / n);
    const RigidBody& body = bodies[data.labels[row]];
    const Vector3d offset = point_in_cube(body.radius, local);
    for (Index frame = 0; frame < frames; ++frame) {
      const double time = static_cast<double>(frame) / static_cast<double>(frames - 1);
      data.points.row(row).segment<2>(2 * frame) =
          project_to_pixels(body.place(offset, time), options.perspective);
    }
    for (double& value : data.points.row(row)) value += options.noise * local.normal();
  });
  for (const Index row : share_of_rows(n, options.outliers, random)) {
    data.labels[row] = kRejected;
    for (Index i = 2; i < 2 * frames; ++i) {
      data.points(row, i) = data.points(row, i - 2) + kWalkStep * random.normal();
    }
  }
  for (const Index row : share_of_rows(n, options.broken, random)) {
    const Index lost = 2 * (1 + random.below(frames / 2));
    const Index first = random.below(2) * (2 * frames - lost);
    data.points.row(row).segment(first, lost).setConstant(std::numeric_limits<double>::quiet_NaN());
  }
  return data;
}

}  // namespace lnrsi
