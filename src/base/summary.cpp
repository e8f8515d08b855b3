#include "lnrsi/summary.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace lnrsi {

std::string_view name(Status status) {
  constexpr std::array kNames{"converged", "planned_stop", "iteration_limit", "breakdown"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::string_view name(WarningKind kind) {
  constexpr std::array kNames{"other", "convergence", "groups"};
  return kNames.at(static_cast<std::size_t>(kind));
}

void Summary::warn(WarningKind kind, std::string warning) {
  warning_kinds.resize(warnings.size());
  warning_kinds.push_back(kind);
  warnings.push_back(std::move(warning));
}

void Summary::set(const std::string& key, SettingValue value) {
  const auto known = std::find_if(settings.begin(), settings.end(),
                                  [&](const auto& setting) { return setting.first == key; });
  if (known == settings.end()) {
    settings.emplace_back(key, std::move(value));
  } else {
    known->second = std::move(value);
  }
}

void Summary::record(Convergence ending) {
  if (ending.status == Status::iteration_limit) {
    warn(WarningKind::convergence,
         text("the solver did not converge in ", ending.iterations, " iterations (residual ",
              std::max(ending.primal_residual, ending.dual_residual),
              "); raise the iteration limit or the tolerance"));
  } else if (ending.status == Status::breakdown) {
    warn(WarningKind::convergence, text("the solver broke down after ", ending.iterations,
                                        " iterations, so it did not converge"));
  }
  convergence = std::move(ending);
}

}  // namespace lnrsi
