#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "features/space.hpp"
#include "linalg/principal.hpp"

// The table of spaces, each fitted to a sample of the points.
namespace lnrsi {

/// The points that spaces are fitted to, and what several spaces need to know of them.
class SpaceSample {
 public:
  /// `widths` says how many features each column of the input became, or is empty if each is one.
  /// `rank` is the number of principal directions to keep, if the user gave it.
  SpaceSample(const Points& points, std::vector<int> widths, std::optional<int> rank,
              std::uint64_t seed)
      : points(points), widths(std::move(widths)), rank(rank), seed(seed) {}

  /// Distances are taken in this many principal directions, unless there is a rank. The later ones
  /// mostly add noise.
  Index directions = 50;

  /// Each is 1 x d, and for dense points only.
  struct Spreads {
    Matrix centre;     ///< A point amid the data that no outlier can move.
    Matrix absolute;   ///< The mean distance from it.
    Matrix deviation;  ///< The standard deviation.
    Matrix range;
    bool nonnegative = true;
  };
  [[nodiscard]] const Spreads& spreads();

  /// The principal directions of the points at unit length.
  [[nodiscard]] const Principal& rays();

  /// The whitening, at most `wanted`, that these points can bear; 0 for none.
  [[nodiscard]] int bearable_whitening(int wanted);

  const Points points;
  const std::vector<int> widths;
  const std::optional<int> rank;
  const std::uint64_t seed;

 private:
  std::optional<Spreads> spreads_;
  std::optional<Principal> rays_;
};

struct SpaceKind {
  std::string_view name;
  Space (*fit)(SpaceSample& sample, int whitening);
  /// Whether moving all points alike changes nothing.
  bool affine = false;
  Metric metric = Metric::euclidean;
};

/// Throws InputError, with the choices, for an unknown name.
[[nodiscard]] const SpaceKind& find_space(std::string_view name);

/// Moves a projection that was fitted to a sample towards the principal directions of more points.
/// rows(first, count) gives some of them, without their last step.
void refit_projection(Space& space, Index n, const std::function<MatrixF(Index, Index)>& rows);

}  // namespace lnrsi
