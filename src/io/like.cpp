#include <nlohmann/json.hpp>

#include "base/parameter_list.hpp"
#include "base/text.hpp"
#include "io/bytes/source.hpp"
#include "io/contents.hpp"
#include "lnrsi/io.hpp"

namespace lnrsi {
namespace {

template <typename Value>
void read_parameter(const nlohmann::json& given, std::optional<Value>& value) {
  if constexpr (std::is_enum_v<Value>) {
    value = parse_parameter<Value>(given.get<std::string>());
  } else {
    value = given.get<Value>();
  }
}

}  // namespace

ClusterOptions options_like(std::string_view summary) try {
  const auto json = nlohmann::json::parse(summary);
  const nlohmann::json& given = json.at("options");
  ClusterOptions options{.method = given.at("method"),
                         .features = parse_features(given.at("features").get<std::string>()),
                         .outliers = given.at("outliers"),
                         .seed = given.at("seed")};
  for_each_parameter(options.parameters, [&](const char* name, auto& value) {
    if (given.contains(name)) read_parameter(given[name], value);
  });
  for (const nlohmann::json& one : json.at("candidates")) {
    options.like.push_back({{one.at("space"), one.at("whitening"), one.at("graph"), one.at("cut")},
                            one.at("k"),
                            one.at("points"),
                            one.at("sample"),
                            one.at("neighbours"),
                            one.at("agreement"),
                            one.at("weight")});
  }
  if (options.like.empty()) throw InputError("the summary has no candidates");
  return options;
} catch (const nlohmann::json::exception&) {
  throw InputError("this is not the summary of a clustering; write one with lnrsi cluster --json");
}

ClusterOptions read_options_like(const Path& path) {
  return io::naming_file(path, [&] { return options_like(io::Source::file(path).rest()); });
}

}  // namespace lnrsi
