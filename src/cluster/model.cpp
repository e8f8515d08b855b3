#include "lnrsi/model.hpp"

#include <algorithm>

#include "base/groups.hpp"
#include "base/text.hpp"
#include "cluster/coding.hpp"
#include "cluster/concealment.hpp"
#include "cluster/exemplars.hpp"
#include "cluster/model.hpp"
#include "cluster/subspace_rule.hpp"
#include "features/own_directions.hpp"
#include "features/row_keys.hpp"

namespace lnrsi {
namespace {

/// The exemplars that average enough points to be saved.
std::vector<Index> hiding_exemplars(const Model& model) {
  std::vector<Index> kept;
  for (Index e = 0; e < model.exemplars.rows(); ++e) {
    if (model.members[e] >= kLeastMembers) kept.push_back(e);
  }
  return kept;
}

/// The directions along which the other exemplars lie farther than all the kept ones together.
std::vector<Index> directions_of_others(const Model& model, const std::vector<Index>& kept) {
  const MatrixF squares = model.exemplars.cwiseAbs2();
  const VectorF members =
      Eigen::Map<const Eigen::VectorXi>(model.members.data(), squares.rows()).cast<float>();
  VectorF signs = -VectorF::Ones(squares.rows());
  signs(kept).setOnes();
  const VectorF lead = squares.transpose() * members.cwiseProduct(signs);
  std::vector<Index> columns;
  for (Index j = 0; j < lead.size(); ++j) {
    if (lead[j] < 0) columns.push_back(j);
  }
  return columns;
}

}  // namespace

void complete_model(Model& model, PointCoding coding, const Neighbourhoods& near,
                    const Labels& labels) {
  coding.by_subspaces = suits_subspace_rule(model, near, labels);
  if (!model.members.empty()) {
    Space& space = coding.map.space;
    // A group that is too small to be saved keeps its directions until then.
    const Labels large = labels_in_use(picked(model.labels, hiding_exemplars(model)));
    OwnDirections own(space.projection.cols());
    for (Index i = 0; i < near.size() && space.projection.size() > 0; ++i) {
      if (labels[i] == kRejected || std::ranges::binary_search(large, labels[i]))
        own.add(near.points.row(i));
    }
    drop_directions(own.listed(), space, model.exemplars);
    conceal_statistics(coding.map, model);
  }
  model.parameters = to_arrays(coding);
}

Labels Model::groups() const { return labels_in_use(labels); }

Index Model::features() const { return from_arrays(parameters).map.columns; }

PointCoding checked_coding(const Model& model) {
  PointCoding coding = from_arrays(model.parameters);
  const Index count = model.exemplars.rows();
  const auto require = [](bool sound, const auto&... fault) {
    if (!sound) throw InputError(text("the model is damaged: its ", fault...));
  };
  require(
      count > 0 && model.exemplars.cols() == coding.map.dimension() && model.exemplars.allFinite(),
      "exemplars are ", count, " x ", model.exemplars.cols(), ", but must be finite, with ",
      coding.map.dimension(), " columns");
  require(std::ssize(model.labels) == count && std::ranges::min(model.labels) >= 0,
          "labels must be one group number for each of its ", count, " exemplars");
  const auto fits = [&](const VectorF& values, float most) {
    return values.size() == 0 ||
           (values.size() == count && (values.array() >= 0 && values.array() <= most).all());
  };
  require(model.members.empty() || std::ssize(model.members) == count,
          "members do not fit its exemplars");
  require(fits(model.confidence, 1), "confidence does not fit its exemplars");
  require(fits(model.reach, std::numeric_limits<float>::max()), "reach does not fit its exemplars");
  const auto& [names, categories] = model.columns;
  require(names.empty() || std::ssize(names) == coding.map.columns, "names do not fit its columns");
  require(coding.map.categories.empty()
              ? std::ranges::all_of(categories, &std::vector<std::string>::empty) &&
                    (categories.empty() || std::ssize(categories) == coding.map.columns)
              : std::ranges::equal(categories, coding.map.categories, {},
                                   [](const auto& words) { return std::ssize(words); }),
          "categories do not fit its columns");
  return coding;
}

void check_model(const Model& model) { (void)checked_coding(model); }

Model model_to_save(const Model& model, Summary& summary) {
  PointCoding coding = checked_coding(model);
  if (model.members.empty()) {
    summary.notes.emplace_back(
        "the saved model holds the points that it was fitted on, so share it only as you would "
        "share them");
    return model;
  }
  const std::vector<Index> kept = hiding_exemplars(model);
  if (std::ssize(kept) == model.exemplars.rows()) return model;
  const std::string why =
      text("fewer than ", kLeastMembers,
           " distinct points, which a saved model would give away; --keep-points stores them");
  if (kept.empty()) throw InputError("every group has " + why);
  Model saved{{},
              model.exemplars(kept, Eigen::all),
              picked(model.labels, kept),
              picked(model.members, kept)};
  if (model.confidence.size() > 0) saved.confidence = model.confidence(kept);
  if (model.reach.size() > 0) saved.reach = model.reach(kept);
  saved.columns = model.columns;
  drop_directions(directions_of_others(model, kept), coding.map.space, saved.exemplars);
  saved.parameters = to_arrays(coding);
  Labels lost;
  std::ranges::set_difference(model.groups(), saved.groups(), std::back_inserter(lost));
  if (!lost.empty()) {
    summary.warn(WarningKind::other,
                 text("the saved model leaves out ",
                      lost.size() == 1 ? "group " : text(lost.size(), " groups, such as "), lost[0],
                      ", with ", why));
  }
  return saved;
}

}  // namespace lnrsi
