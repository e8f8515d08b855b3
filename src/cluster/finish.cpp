#include "cluster/finish.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/text.hpp"
#include "cluster/exemplars.hpp"
#include "cluster/grouping.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {

void check_cluster_options(const ClusterOptions& options, Index n, Index d) {
  check_k(options.k, n);
  check_parameters(options.parameters, n, d);
  const auto& shape = options.image_shape;
  if (options.features == Features::strokes && !shape) {
    throw InputError("stroke features need the images' shape; give it, as in --image-shape 28x28");
  }
  if (shape) check_pixels(*shape, d);
}

void label_copies_alike(Labels& labels, const std::vector<int>& original, int k) {
  Index kinds = 0;
  for (Index i = 0; i < std::ssize(original); ++i) kinds += original[i] == i ? 1 : 0;
  if (kinds <= k) {
    labels = renumber(original);
    return;
  }
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (original[i] != kRejected) labels[i] = labels[original[i]];
  }
}

void conclude_with_model(ClusterResult& result, const ConstRef<float>& coordinates,
                         const std::vector<int>& original, const NamedArrays& parameters,
                         bool reject_outliers) {
  conclude(result, reject_outliers);
  Labels typical = result.labels;
  for (Index i = 0; i < std::ssize(typical); ++i) {
    if (original[i] != i) typical[i] = kRejected;
  }
  if (std::ranges::max(typical) == kRejected) typical[0] = 0;
  result.model = pick_exemplars(coordinates, typical);
  result.model.parameters = parameters;
}

}  // namespace lnrsi
