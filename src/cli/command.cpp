#include "cli/command.hpp"

#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::cli {
namespace {

template <typename Number>
bool parse_whole_word(std::string_view word, Number& value) {
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc() && end == word.data() + word.size();
}

template <typename Integer>
void parse_integer(const std::string& word, Integer& value) {
  if (parse_whole_word(word, value)) return;
  throw InputError(text(io::cited(word), " is not a whole number",
                        std::is_signed_v<Integer> ? " up to " : " from 0 to ",
                        std::numeric_limits<Integer>::max()));
}

std::size_t parse_memory_size(const std::string& word) {
  constexpr std::string_view kUnits = "kmgt";
  constexpr double kLargestSize = 1e18;
  std::string size = io::lower_case(word);
  if (size.ends_with('b')) size.resize(size.size() - (size.ends_with("ib") ? 2 : 1));
  const std::size_t unit = size.empty() ? std::string_view::npos : kUnits.find(size.back());
  if (unit != std::string_view::npos) size.pop_back();
  double bytes = 0;
  if (!parse_whole_word(size, bytes)) bytes = 0;
  if (unit != std::string_view::npos) bytes *= std::pow(1024., static_cast<double>(unit + 1));
  if (bytes >= 1 && bytes <= kLargestSize) return static_cast<std::size_t>(bytes);
  throw InputError(io::cited(word) + " is not a size such as 512M or 4G");
}

}  // namespace

void parse_value(const std::string& word, int& value) { parse_integer(word, value); }
void parse_value(const std::string& word, Index& value) { parse_integer(word, value); }
void parse_value(const std::string& word, std::uint64_t& value) { parse_integer(word, value); }

void parse_value(const std::string& word, double& value) {
  if (parse_whole_word(word, value) && std::isfinite(value)) return;
  throw InputError(io::cited(word) + " is not a number such as 0.5 or 1e-6");
}

void parse_value(const std::string& word, std::string& value) {
  if (word.empty()) throw InputError("the value is empty");
  value = word;
}

void parse_value(const std::string& word, Path& value) {
  if (word.empty()) throw InputError("the path is empty");
  value = word;
}

void parse_value(const std::string& word, ImageShape& value) {
  const std::size_t cross = word.find_first_of("xX");
  if (cross == std::string::npos || !parse_whole_word(word.substr(0, cross), value.height) ||
      !parse_whole_word(word.substr(cross + 1), value.width) || value.height < 1 ||
      value.width < 1) {
    throw InputError(io::cited(word) + " is not a height and a width such as 28x28");
  }
}

Command::Command(std::string name, std::string purpose)
    : name(std::move(name)), purpose(std::move(purpose)) {}

Option& Command::add(Option option) {
  option.section = section_;
  return options.emplace_back(std::move(option));
}

void Command::flag(std::string names, std::string help, bool& target, bool value) {
  add({std::move(names), "", std::move(help), [&target, value](auto&) { target = value; }});
}

void Command::toggle(const std::string& name, std::string help, std::optional<bool>& target) {
  const auto setter = [&](bool value) {
    return [this, &target, value, opposite = (value ? "--no-" : "--") + name](const std::string&) {
      if (given.contains(opposite)) throw InputError("its opposite was given as well");
      target = value;
    };
  };
  add({"--" + name, "", std::move(help), setter(true)});
  add({"--no-" + name, "", "The opposite", setter(false)});
}

void Command::add_run_options() {
  section("Running");
  add("--json", "FILE", "Write the summary for programs to read", json);
  add("--threads", "N", "Default: every core that the process may use", execution.threads);
  add("--seed", "N", "Default: 0", seed);
  add({"--memory", "SIZE", "A limit such as 4G. Default: all that the process may use",
       [this](const std::string& word) { execution.memory = parse_memory_size(word); }});
  flag("-q,--quiet", "Print no progress or summary, only warnings and errors", quiet);
}

void Command::refuse(std::initializer_list<std::string_view> names, std::string_view user) const {
  for (const std::string_view option : names) {
    if (given.contains(option)) throw InputError(text(option, " does not apply to ", user));
  }
}

}  // namespace lnrsi::cli
