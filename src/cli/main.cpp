#include <exception>
#include <new>

#include "base/job.hpp"
#include "cli/command.hpp"
#include "cli/limits.hpp"
#include "cli/signals.hpp"
#include "cli/terminal.hpp"

namespace lnrsi::cli {
namespace {

constexpr int kFailure = 1;

void run_chosen_command(int argc, char** argv) {
  Commands commands;
  for (const auto make : {cluster_command, motion_command, rpca_command, background_command,
                          predict_command, score_command, synth_command, convert_command}) {
    commands.push_back(make());
  }
  Command* const command = parse_command_line(commands, argc, argv);
  if (!command) return;
  command->execution.interrupted = stop_was_asked;
  if (!command->quiet) show_progress(command->execution);
  const MemoryWatch watch(command->execution.memory);
  const Job job(command->execution);
  command->run();
}

int fail_with(int status, const std::string& cause) {
  print_line("lnrsi: " + cause);
  return status;
}

}  // namespace
}  // namespace lnrsi::cli

int main(int argc, char** argv) {
  using namespace lnrsi::cli;
  handle_signals();
  try {
    run_chosen_command(argc, argv);
    return 0;
  } catch (const lnrsi::InputError& error) {
    return fail_with(kBadInputStatus, error.what());
  } catch (const std::bad_alloc&) {
    return fail_with(kFailure, "out of memory");
  } catch (const std::exception& error) {
    return fail_with(kFailure, error.what());
  }
}
