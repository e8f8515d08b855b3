#include <utility>

#include <nlohmann/json.hpp>

#include "base/parameter_list.hpp"
#include "io/bytes/source.hpp"
#include "io/contents.hpp"
#include "lnrsi/io.hpp"

namespace lnrsi {
namespace {

/// The library would turn 2.5 or 1e99 into some integer without a word.
template <typename Integer>
Integer count_from(const nlohmann::json& given) {
  if (!given.is_number_unsigned() || !std::in_range<Integer>(given.get<std::uint64_t>())) {
    throw InputError("the summary is damaged: one of its counts is not a whole number in range");
  }
  return given.get<Integer>();
}

template <typename Value>
void read_parameter(const nlohmann::json& given, std::optional<Value>& value) {
  if constexpr (std::is_enum_v<Value>) {
    value = parse_parameter<Value>(given.get<std::string>());
  } else if constexpr (std::is_same_v<Value, int>) {
    value = count_from<int>(given);
  } else {
    value = given.get<Value>();
  }
}

Evidence evidence_from(const nlohmann::json& one) {
  const auto count = [&](const char* key) { return count_from<int>(one.at(key)); };
  return {.candidate = {one.at("space"), count("whitening"), one.at("graph"), one.at("cut")},
          .k = count("k"),
          .points = count("points"),
          .sample = count_from<Index>(one.at("sample")),
          .neighbours = count("neighbours"),
          .agreement = one.at("agreement"),
          .weight = one.at("weight")};
}

}  // namespace

ClusterOptions options_like(std::string_view summary) try {
  const auto json = nlohmann::json::parse(summary);
  const nlohmann::json& given = json.at("options");
  ClusterOptions options{.method = given.at("method"),
                         .features = parse_features(given.at("features").get<std::string>()),
                         .outliers = given.at("outliers"),
                         .seed = count_from<std::uint64_t>(given.at("seed"))};
  for_each_parameter(options.parameters, [&](const char* name, auto& value) {
    if (given.contains(name)) read_parameter(given[name], value);
  });
  for (const nlohmann::json& one : json.at("candidates"))
    options.like.push_back(evidence_from(one));
  if (options.like.empty()) throw InputError("the summary has no candidates");
  return options;
} catch (const nlohmann::json::exception&) {
  throw InputError("this is not the summary of a clustering; write one with lnrsi cluster --json");
}

ClusterOptions read_options_like(const Path& path) {
  return io::naming_file(path, [&] { return options_like(io::Source::file(path).rest()); });
}

}  // namespace lnrsi
