// Groups points that lie on three planes, then labels new ones.

#include <cmath>
#include <iostream>
#include <numbers>

#include <lnrsi/lnrsi.hpp>

/// Twenty points on a half circle in each plane, starting `offset` steps along it.
static Eigen::MatrixXd planes(double offset) {
  Eigen::MatrixXd points = Eigen::MatrixXd::Zero(60, 6);
  for (int i = 0; i < 60; ++i) {
    const double angle = std::numbers::pi * (i % 20 + offset) / 20;
    points.row(i).segment<2>(i / 20 * 2) << std::cos(angle), std::sin(angle);
  }
  return points;
}

int main() {
  const lnrsi::ClusterResult result = lnrsi::cluster(planes(0));
  std::cout << result.k << " groups\n";
  for (const int label : lnrsi::predict(result.model, planes(0.5))) std::cout << label;
  std::cout << '\n';
}
