#include <nlohmann/json.hpp>

#include "base/parameter_list.hpp"
#include "lnrsi/io.hpp"

namespace lnrsi {
namespace {

using Json = nlohmann::ordered_json;

Json options_as_json(const ClusterOptions& options) {
  Json json = {{"method", options.method},
               {"features", name(options.features)},
               {"outliers", options.outliers},
               {"seed", options.seed}};
  for_each_parameter(options.parameters, [&](const char* key, const auto& value) {
    if (!value) return;
    if constexpr (std::is_enum_v<std::remove_cvref_t<decltype(*value)>>) {
      json[key] = name(*value);
    } else {
      json[key] = *value;
    }
  });
  return json;
}

Json evidence_as_json(const Evidence& one) {
  const auto& [space, whitening, graph, cut] = one.candidate;
  return {{"space", space},
          {"whitening", whitening},
          {"graph", graph},
          {"cut", cut},
          {"k", one.k},
          {"points", one.points},
          {"sample", one.sample},
          {"neighbours", one.neighbours},
          {"agreement", one.agreement},
          {"weight", one.weight}};
}

Json run_as_json(const RunRecord& run) {
  Json json = {{"version", version()}, {"command", run.command}, {"inputs", run.inputs}};
  for (const auto& [key, size] : run.sizes) json[key] = size;
  const Summary& summary = run.summary;
  if (run.k) {
    json["k"] = *run.k;
    json["groups"] = run.groups;
    json["group_sizes"] = run.group_sizes;
    json["rejected"] = run.rejected;
    json["k_candidates"] = Json::array();
    for (const GroupCount& candidate : summary.k_candidates) {
      json["k_candidates"].push_back({{"k", candidate.k}, {"score", candidate.score}});
    }
  }
  for (std::size_t label = 0; label < run.known_words.size(); ++label)
    json["known"][run.known_words[label]] = label;
  if (summary.agreement) json["agreement"] = *summary.agreement;
  for (const Evidence& one : summary.candidates)
    json["candidates"].push_back(evidence_as_json(one));
  if (run.options) json["options"] = options_as_json(*run.options);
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
  json["warning_kinds"] = Json::array();
  for (std::size_t i = 0; i < summary.warnings.size(); ++i) {
    json["warning_kinds"].push_back(
        name(i < summary.warning_kinds.size() ? summary.warning_kinds[i] : WarningKind::other));
  }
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
