#include "graphs/registry.hpp"

#include <array>
#include <iterator>
#include <sstream>

#include "base/checks.hpp"
#include "base/choices.hpp"
#include "graphs/dense_lnrsi.hpp"
#include "graphs/lrr.hpp"
#include "graphs/lsr.hpp"
#include "graphs/manifold.hpp"
#include "graphs/omp.hpp"
#include "graphs/shape_interaction.hpp"
#include "graphs/ssc.hpp"
#include "lnrsi/cluster.hpp"

namespace lnrsi {
namespace {

void check_lnrsi(const Parameters& given) {
  if (given.loss == Loss::exact) refuse_given(given.fit, "fit", "lnrsi with the exact loss");
  if (is_local_lnrsi("lnrsi", given))
    refuse_given(given.unit_length, "unit-length", "lnrsi without a dense solver");
}

void check_lrr(const Parameters& given) {
  if (given.loss.value_or(Loss::l21) == Loss::l21) return;
  const std::string user = text("lrr with the ", name(*given.loss), " loss");
  if (given.loss == Loss::exact) refuse_given(given.fit, "fit", user);
  refuse_given(given.tolerance, "tolerance", user);
  refuse_given(given.max_iterations, "max-iterations", user);
}

void check_ssc(const Parameters& given) {
  if (given.solver == Solver::admm)
    return refuse_given(given.l1_ratio, "l1-ratio", "ssc with the solver admm");
  refuse_given(given.solver, "solver", "ssc, unless it is admm");
}

void check_manifold(const Parameters& given) {
  if (given.unit_length == true)
    refuse_given(given.affine, "affine", "a neighbour graph with unit-length");
}

constexpr std::array kMethods{
    MethodSpec{"lnrsi", learn_dense_lnrsi,
               "low-rank solver loss locality fit clean neighbours rank affine tolerance "
               "max-iterations unit-length space graph",
               check_lnrsi},
    MethodSpec{"rsi", learn_rsi, "clean neighbours rank affine unit-length"},
    MethodSpec{"sim", learn_sim, "neighbours rank affine unit-length"},
    MethodSpec{"lrr", learn_lrr,
               "loss fit neighbours rank affine tolerance max-iterations unit-length", check_lrr},
    MethodSpec{"ssc", learn_ssc,
               "solver fit rank affine tolerance max-iterations l1-ratio unit-length", check_ssc},
    MethodSpec{"omp", learn_omp, "neighbours rank affine tolerance unit-length"},
    MethodSpec{"lsr", learn_lsr, "fit neighbours rank affine zero-diagonal unit-length"},
    MethodSpec{"knn", learn_knn, "neighbours affine unit-length", check_manifold},
    MethodSpec{"lle", learn_lle, "neighbours affine unit-length", check_manifold},
    MethodSpec{"eigenmaps", learn_eigenmaps, "neighbours affine unit-length", check_manifold},
};

}  // namespace

const MethodSpec& find_method(std::string_view name) { return named_row(kMethods, "method", name); }

bool is_local_lnrsi(std::string_view method, const Parameters& given) {
  return method == kMethods[0].name && !given.solver && given.low_rank != LowRank::nuclear &&
         given.loss.value_or(Loss::squared) == Loss::squared;
}

std::vector<std::string> method_names() { return names_of(kMethods); }

std::vector<std::string> method_options(std::string_view method) {
  std::istringstream words{std::string(find_method(method).options)};
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace lnrsi
