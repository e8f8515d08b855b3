#pragma once

#include <string>
#include <string_view>

#include "lnrsi/io.hpp"

namespace lnrsi::cli {

/// Makes `execution` show its stages on standard error, if that is a terminal.
void show_progress(Execution& execution);
/// Erases the line of progress, if any.
void clear_progress();

/// Writes to standard output.
void print_result(std::string_view result);
/// Writes one line to standard error.
void print_line(std::string_view line);

/// Such as "error 1.50%, NMI 0.9600, ARI 0.9700".
[[nodiscard]] std::string describe_score(const Score& score);
/// The sizes, the groups and the score.
[[nodiscard]] std::string describe_run(const RunRecord& run);

/// Tells people about a run on standard error. When `quiet`, only its warnings.
void print_summary(const RunRecord& run, bool quiet);
/// The same for a batch, with one line for each run.
void print_summary(const std::vector<RunRecord>& runs, bool quiet);

}  // namespace lnrsi::cli
