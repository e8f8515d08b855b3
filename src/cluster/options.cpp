#include "cluster/options.hpp"

#include <algorithm>
#include <limits>

#include "base/checks.hpp"
#include "base/groups.hpp"
#include "base/text.hpp"
#include "cluster/columns.hpp"
#include "graphs/registry.hpp"
#include "select/known.hpp"

namespace lnrsi {

std::optional<int> checked_k(const ClusterOptions& options, Index n) {
  std::optional<int> k = options.k;
  if (!options.like.empty()) {
    if (options.space || options.graph || options.cut) {
      throw InputError("like settles the space, the graph and the cut, so leave those options out");
    }
    const auto sound = [](const Evidence& one) {
      return one.weight >= 0 && one.weight <= 1 && one.neighbours >= 0;
    };
    const auto counts = [](const Evidence& one) {
      return one.weight > 0 && !is_learner(one.candidate);
    };
    if (!std::ranges::all_of(options.like, sound) || std::ranges::none_of(options.like, counts)) {
      throw InputError(
          "the candidates of like must have weights from 0 to 1, and some cut more than 0");
    }
    if (!k) k = std::ranges::find_if(options.like, counts)->k;
  }
  if (!options.known.empty()) {
    if (std::ranges::min(options.known) < kRejected ||
        std::ranges::max(options.known) > std::numeric_limits<int>::max() - n) {
      throw InputError(text("known labels must be from 0 to ", std::numeric_limits<int>::max() - n,
                            ", or -1 for unknown"));
    }
    const int count = static_cast<int>(labels_in_use(options.known).size());
    if (count == 0) throw InputError("no point has a known label; leave out the option known");
    if (k < count && k)
      throw InputError(text("k is ", *k, ", but the known labels name ", count, " groups"));
    k = k.value_or(count);
  }
  check_k(k, n);
  return k;
}

std::optional<int> check_cluster_options(const ClusterOptions& options, Index n, Index d) {
  const MethodSpec& method = find_method(options.method);
  const std::optional<int> k = checked_k(options, n);
  const std::string user = text("the method ", method.name);
  check_usable(options.parameters, method_options(method.name), user);
  if (method.check_together) method.check_together(options.parameters);
  const bool local = is_local_lnrsi(method.name, options.parameters);
  if (!local) {
    refuse_given(options.space, "space",
                 user + (method.name == "lnrsi" ? " with a dense solver" : ""));
    refuse_given(options.graph, "graph",
                 user + (method.name == "lnrsi" ? " with a dense solver" : ""));
  }
  if (std::ranges::any_of(options.like, [&](const Evidence& one) {
        return one.candidate.space.empty() == local;
      })) {
    throw InputError(text("the run that like repeats did not use ", user));
  }
  check_parameters(options.parameters, n, d);
  check_columns(options.columns, d);
  const auto& shape = options.image_shape;
  if (options.features == Features::strokes && !shape) {
    throw InputError("stroke features need the images' shape; give it, as in --image-shape 28x28");
  }
  if (shape) check_pixels(*shape, d);
  return k;
}

}  // namespace lnrsi
