#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lnrsi/io.hpp"

namespace lnrsi::cli {

/// Each throws InputError, saying what was expected, unless the whole of `word` is such a value.
void parse_value(const std::string& word, int& value);
void parse_value(const std::string& word, Index& value);
void parse_value(const std::string& word, std::uint64_t& value);
void parse_value(const std::string& word, double& value);
void parse_value(const std::string& word, std::string& value);
void parse_value(const std::string& word, Path& value);
void parse_value(const std::string& word, ImageShape& value);
template <typename Value>
void parse_value(const std::string& word, std::optional<Value>& value) {
  parse_value(word, value.emplace());
}
template <typename Value>
void parse_value(const std::string& word, std::vector<Value>& values) {
  parse_value(word, values.emplace_back());
}

struct Option {
  std::string names;  ///< Such as "-o,--output", or "INPUT" for an argument by position.
  std::string value;  ///< What the help calls its value. Empty for a flag.
  std::string help;
  std::function<void(const std::string&)> set;
  bool repeats = false;
  bool is_required = false;
  std::string section;
};

/// A command declares its options when it is made, and runs once they are set.
class Command {
 public:
  Command(std::string name, std::string purpose);
  virtual ~Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;

  /// Called within a job that has the user's threads and memory limit.
  virtual void run() = 0;

  /// The heading in the help of the options that follow.
  void section(std::string heading) { section_ = std::move(heading); }
  Option& add(Option option);
  /// An option that sets `target`. It may be repeated if that is a vector.
  template <typename Target>
  Option& add(std::string names, std::string value, std::string help, Target& target) {
    constexpr bool kIsList = requires { target.emplace_back(); };
    return add({std::move(names), std::move(value), std::move(help),
                [&target](const std::string& word) { parse_value(word, target); }, kIsList});
  }
  /// An argument by position, which must be given.
  template <typename Target>
  void require(std::string name, std::string help, Target& target) {
    add(std::move(name), " ", std::move(help), target).is_required = true;
  }
  void flag(std::string names, std::string help, bool& target, bool value = true);
  /// The flags --NAME and --no-NAME.
  void toggle(const std::string& name, std::string help, std::optional<bool>& target);
  /// Adds --json, --threads, --seed, --memory and --quiet.
  void add_run_options();

  /// Refuses each of these options that was given, as one that does not apply to `user`.
  void refuse(std::initializer_list<std::string_view> names, std::string_view user) const;

  std::string name;
  std::string purpose;
  std::vector<Option> options;
  std::set<std::string, std::less<>> given;  ///< The last name of each option that was given.

  Path json;
  Execution execution;
  std::uint64_t seed = 0;
  bool quiet = false;

 private:
  std::string section_ = "Options";
};

using Commands = std::vector<std::unique_ptr<Command>>;

/// Sets the options of the chosen command and returns it, or prints the help or the version and
/// returns null. Bad usage throws InputError.
[[nodiscard]] Command* parse_command_line(const Commands& commands, int argc, char** argv);

[[nodiscard]] std::unique_ptr<Command> cluster_command();
[[nodiscard]] std::unique_ptr<Command> motion_command();
[[nodiscard]] std::unique_ptr<Command> rpca_command();
[[nodiscard]] std::unique_ptr<Command> background_command();
[[nodiscard]] std::unique_ptr<Command> predict_command();
[[nodiscard]] std::unique_ptr<Command> score_command();
[[nodiscard]] std::unique_ptr<Command> synth_command();
[[nodiscard]] std::unique_ptr<Command> convert_command();

}  // namespace lnrsi::cli
