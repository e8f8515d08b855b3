#pragma once

#include <string>

#include "base/job.hpp"
#include "cuts/spectral/spectral.hpp"
#include "graphs/registry.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi::testing {

/// A method's own output, without what cluster() does before and after it.
struct MethodRun {
  Job job{{.threads = 1}};
  Summary summary;
  LearnedGraph graphs;
  int k;

  MethodRun(const std::string& method, const Points& points, int groups,
            const Parameters& parameters = {})
      : graphs(find_method(method).learn({points, groups, parameters}, summary)), k(groups) {}

  [[nodiscard]] Matrix coefficients() const {
    return MatrixF(graphs.representation).cast<double>();
  }
  [[nodiscard]] Matrix affinity() const { return MatrixF(graphs.affinity).cast<double>(); }
  [[nodiscard]] Labels labels() const {
    return cut_spectrum(laplacian_spectrum(graphs.affinity, k), k, 0);
  }
  [[nodiscard]] double error(const Labels& truth) const { return score(labels(), truth).error; }
};

}  // namespace lnrsi::testing
