#include "lnrsi/model.hpp"

#include <algorithm>

#include "base/groups.hpp"
#include "base/text.hpp"
#include "cluster/coding.hpp"
#include "cluster/exemplars.hpp"
#include "cluster/model.hpp"
#include "features/row_keys.hpp"

namespace lnrsi {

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
  check_model(model);
  if (model.members.empty()) {
    summary.notes.emplace_back(
        "the saved model holds the points that it was fitted on, so share it only as you would "
        "share them");
    return model;
  }
  std::vector<Index> kept;
  for (Index e = 0; e < model.exemplars.rows(); ++e) {
    if (model.members[e] >= kLeastMembers) kept.push_back(e);
  }
  const std::string why =
      text("fewer than ", kLeastMembers,
           " distinct points, which a saved model would give away; --keep-points stores them");
  if (kept.empty()) throw InputError("every group has " + why);
  Model saved{model.parameters, model.exemplars(kept, Eigen::all), picked(model.labels, kept),
              picked(model.members, kept)};
  if (model.confidence.size() > 0) saved.confidence = model.confidence(kept);
  if (model.reach.size() > 0) saved.reach = model.reach(kept);
  saved.columns = model.columns;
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
