#include "cli/terminal.hpp"

#include <algorithm>
#include <cstdio>
#include <iomanip>

#include <unistd.h>

#include "base/groups.hpp"
#include "base/text.hpp"
#include "io/bytes/output_file.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::cli {
namespace {

bool progress_is_shown = false;

std::string with_decimals(double value, int decimals) {
  return text(std::fixed, std::setprecision(decimals), value);
}

void print_list(std::string_view heading, const std::vector<std::string>& items) {
  std::string line;
  for (const std::string& item : items) line += (line.empty() ? "" : ", ") + item;
  if (!items.empty()) print_line(text(heading, ": ", line));
}

void print_remarks(const Summary& summary, const std::string& prefix, bool quiet) {
  for (const std::string& note : summary.notes) {
    if (!quiet) print_line(text(prefix, "note: ", note));
  }
  for (const std::string& warning : summary.warnings)
    print_line(text(prefix, "warning: ", warning));
}

void print_candidates(const Summary& summary) {
  constexpr std::size_t kShown = 3;
  if (summary.agreement) print_line("agreement: " + with_decimals(*summary.agreement, 2));
  std::vector<Evidence> heaviest = summary.candidates;
  std::ranges::stable_sort(heaviest, std::greater(), &Evidence::weight);
  std::vector<std::string> shown;
  for (const Evidence& one : heaviest) {
    if (one.weight == 0 || shown.size() == kShown) break;
    std::string name;
    for (const std::string& part : {one.candidate.space, one.candidate.graph, one.candidate.cut}) {
      if (!part.empty()) name += part + " ";
    }
    shown.push_back(text(name, with_decimals(100 * one.weight, 0), "%"));
  }
  print_list(text("candidates (", heaviest.size(), " tried), heaviest first"), shown);
}

void print_details(const Summary& summary) {
  print_candidates(summary);
  std::vector<std::string> counts;
  counts.reserve(summary.k_candidates.size());
  for (const GroupCount& count : summary.k_candidates) {
    counts.push_back(text(count.k, " (score ", std::setprecision(3), count.score, ")"));
  }
  print_list("k was estimated, best first", counts);
  std::vector<std::string> settings;
  for (const auto& setting : summary.settings) {
    const auto describe = [&](const auto& value) {
      return text(setting.first, " ", std::boolalpha, std::setprecision(4), value);
    };
    settings.push_back(std::visit(describe, setting.second));
  }
  print_list("settings", settings);
  if (const auto& ending = summary.convergence) {
    print_line(text("solver: ", name(ending->status), " after ", ending->iterations,
                    " iterations, residual ", std::setprecision(2), ending->primal_residual));
  }
  std::vector<std::string> stages;
  stages.reserve(summary.stages.size());
  for (const StageTime& time : summary.stages) {
    stages.push_back(text(time.stage, " ", with_decimals(time.seconds, 2)));
  }
  print_list("seconds", stages);
}

}  // namespace

void show_progress(Execution& execution) {
  if (!isatty(STDERR_FILENO)) return;
  execution.progress = [](std::string_view stage, double done) {
    std::fputs(text("\r", stage, " ", static_cast<int>(100 * done), "%\x1b[K").c_str(), stderr);
    progress_is_shown = true;
  };
}

void clear_progress() {
  if (progress_is_shown) std::fputs("\r\x1b[K", stderr);
  progress_is_shown = false;
}

void print_result(std::string_view result) {
  clear_progress();
  io::OutputFile output("-");
  output.write(result);
  output.commit();
}

void print_line(std::string_view line) {
  clear_progress();
  std::fputs((io::printable(line) + "\n").c_str(), stderr);
}

std::string describe_score(const Score& score) {
  return text("error ", with_decimals(100 * score.error, 2), "%, NMI ", with_decimals(score.nmi, 4),
              ", ARI ", with_decimals(score.ari, 4));
}

std::string describe_run(const RunRecord& run) {
  std::string line;
  for (const auto& [unit, size] : run.sizes)
    line += text(line.empty() ? "" : " x ", size, " ", unit);
  if (run.k) {
    std::vector<std::string> sizes;
    sizes.reserve(run.group_sizes.size());
    for (const Index size : run.group_sizes) sizes.push_back(std::to_string(size));
    line += text(": ", *run.k, *run.k == 1 ? " group of " : " groups of ", io::listed(sizes));
  }
  if (run.rejected > 0) line += text("; ", run.rejected, " rejected");
  return run.score ? line + "; " + describe_score(*run.score) : line;
}

void print_summary(const RunRecord& run, bool quiet) {
  if (!quiet) {
    print_line(describe_run(run));
    std::vector<std::string> known;
    known.reserve(run.known_words.size());
    for (const std::string& word : run.known_words)
      known.push_back(text(io::cited(word), " is ", known.size()));
    if (!known.empty()) print_line("known labels: " + io::listed(known));
    print_details(run.summary);
  }
  print_remarks(run.summary, "", quiet);
}

void print_summary(const std::vector<RunRecord>& runs, bool quiet) {
  double errors = 0;
  for (const RunRecord& run : runs) {
    const std::string prefix = run.inputs[0] + ": ";
    if (!quiet) print_line(prefix + describe_run(run));
    print_remarks(run.summary, prefix, quiet);
    if (run.score) errors += run.score->error;
  }
  if (quiet || !runs[0].score) return;
  print_line(text("mean error ", with_decimals(100 * errors / static_cast<double>(runs.size()), 2),
                  "% over ", runs.size(), " inputs"));
}

}  // namespace lnrsi::cli
