#include "rpca/variation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/spread.hpp"

namespace lnrsi {
namespace {

constexpr Index kFewestVarying = 3;
constexpr double kLeastVaryingShare = 0.2;

template <typename Lines>
std::vector<Index> varying_rows(const Lines& lines) {
  std::vector<Index> varying;
  for (Index i = 0; i < lines.rows(); ++i) {
    const auto line = lines.row(i);
    const auto first =
        std::find_if(line.begin(), line.end(), [](double x) { return !std::isnan(x); });
    if (std::any_of(first, line.end(), [&](double x) { return std::islessgreater(x, *first); })) {
      varying.push_back(i);
    }
  }
  return varying;
}

}  // namespace

Variation find_variation(const Matrix& data) {
  Variation found{varying_rows(data), varying_rows(data.transpose())};
  const auto [rows, columns] = std::pair(std::ssize(found.rows), std::ssize(found.columns));
  if (std::min(rows, columns) >= kFewestVarying &&
      rows * columns >= kLeastVaryingShare * data.size()) {
    return found;
  }
  return {spread_indices(data.rows() - 1, data.rows()),
          spread_indices(data.cols() - 1, data.cols())};
}

}  // namespace lnrsi
