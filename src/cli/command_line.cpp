// The one file that includes CLI11, which is slow to compile.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::cli {
namespace {

void declare_option(CLI::App& parser, Command& command, const Option& option) {
  const std::string name = option.names.substr(option.names.rfind(',') + 1);
  const auto set = [&command, &option, name](const std::string& word) {
    command.given.insert(name);
    try {
      option.set(word);
    } catch (const InputError& error) {
      throw InputError(name + ": " + error.what());
    }
  };
  if (option.value.empty()) {
    parser.add_flag_callback(
              option.names, [set] { set(""); }, option.help)
        ->disable_flag_override()
        ->group(option.section);
    return;
  }
  const auto set_each = [set](const CLI::results_t& words) {
    for (const std::string& word : words) set(word.substr(0, word.find('\0')));
    return true;
  };
  CLI::Option* const declared = parser.add_option(option.names, set_each, option.help);
  declared->type_name(option.value)->required(option.is_required)->group(option.section);
  if (!option.repeats) return;
  declared->take_all();
  if (!name.starts_with('-')) declared->expected(1, -1)->allow_extra_args();
}

}  // namespace

Command* parse_command_line(const Commands& commands, int argc, char** argv) {
  constexpr std::size_t kHelpIndent = 27;
  CLI::App app("Groups points that lie near a union of subspaces.", "lnrsi");
  app.get_formatter()->column_width(kHelpIndent);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.set_version_flag("--version",
                       [] { return "lnrsi " + version() + "\n" + blas_description(); });
  app.require_subcommand(0, 1);
  const std::string first = argc > 1 ? argv[1] : "";
  Command* chosen = nullptr;
  std::vector<std::string> names;
  for (const auto& command : commands) {
    names.push_back(command->name);
    CLI::App& parser = *app.add_subcommand(command->name, command->purpose)->group("Commands");
    if (command->name != first) continue;
    chosen = command.get();
    for (const Option& option : command->options) declare_option(parser, *command, option);
  }
  const std::string no_command =
      (first.empty() ? "no command was given" : io::cited(first) + " is not a command") +
      "; choose from " + io::listed(names) + ", or see lnrsi --help";
  std::vector<std::string> words;  // Last first, as CLI11 takes them.
  for (int i = argc - 1; i > 0; --i) {
    std::string& word = words.emplace_back(argv[i]);
    // It would read a file named [a] as a list that holds a. No argument can hold this mark.
    if (word.starts_with('[') && word.ends_with(']')) word += '\0';
  }
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    std::ostringstream answer;
    app.exit(request, answer);
    print_result(answer.str());
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw InputError(chosen ? error.what() + ("; see lnrsi " + first + " --help") : no_command);
  }
  if (!chosen) throw InputError(no_command);
  return chosen;
}

}  // namespace lnrsi::cli
