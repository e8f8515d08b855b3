#include "graphs/registry.hpp"

#include <array>

#include "base/text.hpp"
#include "graphs/dense_lnrsi.hpp"
#include "graphs/local_graphs.hpp"
#include "graphs/lrr.hpp"
#include "graphs/lsr.hpp"
#include "graphs/omp.hpp"
#include "graphs/shape_interaction.hpp"
#include "graphs/ssc.hpp"
#include "lnrsi/cluster.hpp"

namespace lnrsi {
namespace {

struct NamedMethod {
  std::string_view name;
  Method learn;
};

constexpr std::array kMethods{
    NamedMethod{"lnrsi", learn_dense_lnrsi}, NamedMethod{"rsi", learn_rsi},
    NamedMethod{"sim", learn_sim},           NamedMethod{"lrr", learn_lrr},
    NamedMethod{"ssc", learn_ssc},           NamedMethod{"omp", learn_omp},
    NamedMethod{"lsr", learn_lsr},           NamedMethod{"knn", learn_knn},
    NamedMethod{"lle", learn_lle},           NamedMethod{"eigenmaps", learn_eigenmaps},
};

}  // namespace

Method find_method(std::string_view name) {
  std::string choices;
  for (const NamedMethod& method : kMethods) {
    if (method.name == name) return method.learn;
    choices += text(choices.empty() ? "" : ", ", method.name);
  }
  throw InputError(text("method is '", name, "', but must be one of ", choices));
}

std::vector<std::string> method_names() {
  std::vector<std::string> names;
  names.reserve(kMethods.size());
  for (const NamedMethod& method : kMethods) names.emplace_back(method.name);
  return names;
}

}  // namespace lnrsi
