#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lnrsi/execution.hpp"
#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

using NamedArrays = std::map<std::string, Matrix>;

/// What predict() needs: the map into the space where the graph was learned, and labelled
/// exemplars in that space. It is plain named arrays, so that storing it stores no code.
struct Model {
  static constexpr int kFormatVersion = 2;

  NamedArrays parameters;  ///< Small arrays; docs/formats.md lists them.
  MatrixF exemplars;
  Labels labels;  ///< One for each exemplar.
  /// How many distinct points each exemplar averages. Empty if they are the points themselves.
  std::vector<int> members;
  VectorF confidence;  ///< Of each exemplar's label. Empty if all are sure.
  /// A point that is farther than this from its nearest exemplar fits no group. Empty if all fit.
  VectorF reach;
  Columns columns;

  /// The groups' numbers, ascending.
  [[nodiscard]] Labels groups() const;
  /// How many columns the points have.
  [[nodiscard]] Index features() const;
};

/// Throws InputError, naming the part, unless the model is whole and consistent.
void check_model(const Model& model);

/// The model as it is saved: without the exemplars that average too few points to hide them. The
/// summary hears of any group that this leaves out, or that the model holds the points themselves.
[[nodiscard]] Model model_to_save(const Model& model, Summary& summary);

/// Labels new points, each independently of the others.
[[nodiscard]] Labels predict(const Model& model, const Points& points,
                             const Execution& execution = {});

struct PredictOptions {
  /// Where both they and the model have names, columns are matched by name, and else by position.
  Columns columns;
  /// As for cluster().
  std::optional<ImageShape> pixels;
  /// Fill Prediction::probabilities.
  bool keep_probabilities = false;
  Execution execution;
};

struct Prediction {
  /// kRejected for a point that fits no group, if the model was fitted with `outliers`.
  Labels labels;
  VectorF confidence;
  MatrixF probabilities;  ///< One column for each of Model::groups(). Each row sums to 1.
  Summary summary;
};

[[nodiscard]] Prediction predict_in_full(const Model& model, const Points& points,
                                         const PredictOptions& options = {});

}  // namespace lnrsi
