#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "lnrsi/candidates.hpp"

namespace lnrsi {

enum class Status {
  converged,        ///< The tolerance was met, or the answer has a closed form.
  planned_stop,     ///< Stopped early on purpose, once more work would not change the labels.
  iteration_limit,  ///< The last iterate is returned, with a warning.
  breakdown,        ///< The arithmetic failed.
};

[[nodiscard]] std::string_view name(Status status);

/// How an iterative solver ended. Residuals are relative.
struct Convergence {
  Status status = Status::breakdown;
  int iterations = 0;
  double objective = 0;
  double primal_residual = 0;
  double dual_residual = 0;
  std::vector<double> history;  ///< The primal residual at each check.
};

struct StageTime {
  std::string stage;
  double seconds = 0;
};

/// A number of groups that was considered. A higher score is stronger evidence.
struct GroupCount {
  int k = 0;
  double score = 0;
};

enum class WarningKind {
  other,
  convergence,  ///< A solver stopped short of its tolerance.
  groups,       ///< The groups, or their number, may be wrong.
};

[[nodiscard]] std::string_view name(WarningKind kind);

using SettingValue = std::variant<bool, std::int64_t, double, std::string>;

/// What a run chose and noticed, for people to read.
struct Summary {
  /// The settings that ran, whether given or chosen from the data.
  std::vector<std::pair<std::string, SettingValue>> settings;
  std::optional<Convergence> convergence;
  std::vector<StageTime> stages;
  /// When k was estimated: the choice first, then the runners-up.
  std::vector<GroupCount> k_candidates;
  std::vector<std::string> warnings;  ///< Reasons to trust the result less.
  std::vector<std::string> notes;     ///< Facts worth knowing that are no cause for doubt.
  /// The kind of each warning. Any that it does not reach are WarningKind::other.
  std::vector<WarningKind> warning_kinds;
  std::vector<Evidence> candidates;
  /// How far the groups can be trusted, from 0 to 1.
  std::optional<double> agreement;

  void warn(WarningKind kind, std::string warning);
  /// Records a setting, replacing any earlier value.
  void set(const std::string& key, SettingValue value);
  /// Records how the solver ended, with a warning unless it ended as planned.
  void record(Convergence ending);
};

}  // namespace lnrsi
