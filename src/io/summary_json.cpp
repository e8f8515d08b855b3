#include <nlohmann/json.hpp>

#include "lnrsi/io.hpp"

namespace lnrsi {
namespace {

using Json = nlohmann::ordered_json;

Json run_as_json(const RunRecord& run) {
  Json json = {{"version", version()}, {"command", run.command}, {"inputs", run.inputs}};
  for (const auto& [key, size] : run.sizes) json[key] = size;
  const Summary& summary = run.summary;
  if (run.k) {
    json["k"] = *run.k;
    json["group_sizes"] = run.group_sizes;
    json["rejected"] = run.rejected;
    json["k_candidates"] = Json::array();
    for (const GroupCount& candidate : summary.k_candidates) {
      json["k_candidates"].push_back({{"k", candidate.k}, {"score", candidate.score}});
    }
  }
  json["settings"] = Json::object();
  for (const auto& setting : summary.settings) {
    std::visit([&](const auto& value) { json["settings"][setting.first] = value; }, setting.second);
  }
  json["convergence"] = nullptr;
  if (const auto& ending = summary.convergence) {
    json["convergence"] = {{"status", name(ending->status)},
                           {"iterations", ending->iterations},
                           {"objective", ending->objective},
                           {"primal_residual", ending->primal_residual},
                           {"dual_residual", ending->dual_residual}};
  }
  json["stages"] = Json::object();
  for (const StageTime& time : summary.stages) json["stages"][time.stage] = time.seconds;
  json["warnings"] = summary.warnings;
  json["notes"] = summary.notes;
  if (const auto& score = run.score) {
    json["scores"] = {{"error", score->error}, {"nmi", score->nmi}, {"ari", score->ari}};
  }
  return json;
}

/// File and column names need not be UTF-8, but JSON must.
std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string summary_json(const RunRecord& run) { return json_text(run_as_json(run)); }

std::string summary_json(const std::vector<RunRecord>& runs) {
  Json json = {{"version", version()}, {"runs", Json::array()}};
  for (const RunRecord& run : runs) json["runs"].push_back(run_as_json(run));
  return json_text(json);
}

}  // namespace lnrsi
