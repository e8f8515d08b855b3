#include "cli/shared.hpp"

#include <sstream>

#include "base/text.hpp"
#include "io/bytes/words.hpp"
#include "io/tables/cells.hpp"
#include "io/writers.hpp"

namespace lnrsi::cli {
namespace {

void add_column_list(Command& command, std::string names, std::string help,
                     std::vector<std::string>& columns) {
  const auto split = [&columns](const std::string& word) {
    std::istringstream list(word + ",");
    for (std::string column; std::getline(list, column, ',');) parse_value(column, columns);
  };
  command.add({std::move(names), "LIST", std::move(help), split, true});
}

char parse_decimal_mark(const std::string& word) {
  if (word == "point" || word == ".") return '.';
  if (word == "comma" || word == ",") return ',';
  throw InputError(io::cited(word) + " is neither point nor comma");
}

void put_before(auto& list, const auto& first) {
  list.insert(list.begin(), first.begin(), first.end());
}

}  // namespace

void add_input_options(Command& command, ReadOptions& reading) {
  command.section("Input");
  command.add("--var", "NAME", "The variable of a MAT, HDF5 or .npz file", reading.variables);
  command.flag("--transpose", "The points are columns", reading.transpose);
  command.add("--missing", "VALUE", "A number or word that means missing; none turns off guessing",
              reading.missing);
  TableOptions& table = reading.table;
  add_column_list(command, "--columns", "The columns of a table to use, such as a,b or 2-65",
                  table.columns);
  add_column_list(command, "--ignore", "Columns to leave out", table.ignore);
  command.toggle("header", "The table starts with column names", table.header);
  command.add({"--decimal", "MARK", "point or comma, where the numbers leave it open",
               [&table](auto& word) { table.decimal_mark = parse_decimal_mark(word); }});
}

void add_image_shape_option(Command& command, ReadOptions& reading) {
  command.add("--image-shape", "HxW", "The rows are flattened images", reading.image_shape);
  command.flag("--grey", "Read colour image files as their brightness", reading.grey);
}

void add_truth_option(Command& command, ReadOptions& reading) {
  command.add("--truth", "SOURCE", "Score against a file, variable or column of labels",
              reading.truth);
}

void add_known_option(Command& command, ReadOptions& reading) {
  command.add("--known", "SOURCE", "Labels of some points, given as --truth is; -1 is unknown",
              reading.known);
}

void add_pixels_option(Command& command, ReadOptions& reading) {
  command.flag("--pixels", "The points are the pixels of an H x W x B array or image",
               reading.pixels);
}

void add_report_option(Command& command, Path& report) {
  command.add("--report", "FILE", "A page that shows the result, as one HTML file", report);
}

void add_model_options(Command& command, Parameters& p, const OptionUsers& users) {
  command.section("Model (each is chosen from the data unless given)");
  const auto add = [&](const std::string& name, const char* value, const char* help,
                       auto&& target) {
    const std::optional<std::string> who = users(name);
    if (!who) return;
    using Target = std::remove_cvref_t<decltype(target)>;
    if constexpr (std::is_same_v<Target, std::optional<bool>>) {
      command.toggle(name, help + *who, target);
    } else if constexpr (std::is_invocable_v<Target, std::string>) {
      command.add({"--" + name, value, help + *who, target});
    } else {
      command.add("--" + name, value, help + *who, target);
    }
  };
  add("low-rank", "NAME", "auto, nuclear or frobenius",
      [&p](const std::string& word) { p.low_rank = parse_low_rank(word); });
  add("solver", "NAME", "auto, admm or ladmap",
      [&p](const std::string& word) { p.solver = parse_solver(word); });
  add("loss", "NAME", "auto, exact, squared or l21",
      [&p](const std::string& word) { p.loss = parse_loss(word); });
  add("locality", "X", "Weight of the distance penalty, 0 or more", p.locality);
  add("fit", "X", "Weight of the residual; lower it for noisier data", p.fit);
  add("clean", "X", "Weight of the error in cleaning; 0 turns it off", p.clean);
  add("neighbours", "N", "Links for each point", p.neighbours);
  add("rank", "N", "Directions to keep", p.rank);
  add("affine", "", "The groups need not pass through the origin", p.affine);
  add("tolerance", "X", "Relative residual at which the solver stops", p.tolerance);
  add("max-iterations", "N", "The most iterations of the solver", p.max_iterations);
  add("l1-ratio", "X", "The l1 share of the elastic net", p.l1_ratio);
  add("zero-diagonal", "", "No point represents itself", p.zero_diagonal);
  add("unit-length", "", "Scale the points to length 1 first", p.unit_length);
}

RunRecord start_record(const Command& command, const std::vector<Path>& inputs) {
  return {command.name, {inputs.begin(), inputs.end()}};
}

void explain_refusal(bool shape_in_doubt, const Dataset& data, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    std::string line = error.what();
    for (const std::string& note : data.notes) line += shape_in_doubt ? "; " + note : "";
    throw InputError(line);
  }
}

std::vector<Index> track_shape(const Points& tracks) {
  return {tracks.rows(), tracks.cols() / 2, 2};
}

std::vector<Index> point_shape(const Points& points, std::optional<ImageShape> images) {
  if (!images) return {points.rows(), points.cols()};
  std::vector<Index> shape{points.rows(), images->height, images->width};
  if (points.cols() > images->height * images->width) shape.push_back(3);
  return shape;
}

void record_sizes(RunRecord& run, const Points& points) {
  run.sizes = {{"points", points.rows()}, {"features", points.cols()}};
}

void record_summary(RunRecord& run, Summary summary) {
  put_before(summary.stages, run.summary.stages);
  put_before(summary.notes, run.summary.notes);
  run.summary = std::move(summary);
}

void record_score(RunRecord& run, const Labels& labels, const NamedLabels& truth) {
  Labels found;
  Labels given;
  std::vector<Index> uses(truth.names.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (truth.labels[i] == kRejected) continue;
    found.push_back(labels[i]);
    ++uses[given.emplace_back(truth.labels[i])];
  }
  if (given.empty()) throw InputError("the truth gives no point a label");
  if (given.size() < labels.size()) {
    run.summary.notes.push_back(text("the score is of the ", given.size(),
                                     " points with a true label; ", labels.size() - given.size(),
                                     " have none"));
  }
  run.score = score(found, given);
  std::vector<std::string> lone;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const std::string& name = truth.names[i];
    if (uses[i] == 1 && !io::parse_number(name)) lone.push_back(io::cited(name));
  }
  if (lone.empty()) return;
  run.summary.warnings.push_back("these true labels occur only once, so check their spelling: " +
                                 io::listed(lone));
}

void record_labels(RunRecord& run, const Labels& labels, const std::optional<NamedLabels>& truth) {
  run.count_groups(labels);
  if (truth) record_score(run, labels, *truth);
}

void LabelPaths::add_options(Command& command) {
  command.section("Output");
  command.add("-o,--output", "FILE", "The labels, one on each line. Default: standard output",
              labels);
  command.add("--table", "FILE",
              "A CSV table of each point's name, label, outlier score and confidence", table);
}

void LabelPaths::add_to(Outputs& outputs, const Grouping& result,
                        const std::vector<std::string>& names) const {
  outputs.add(labels, [&](io::OutputFile& file) { io::write_labels(file, result.labels); });
  outputs.add(table, [&](io::OutputFile& file) {
    io::write_point_table(file, names, result.labels, result.outlier_scores, result.confidence);
  });
}

void GraphPaths::add_options(Command& command) {
  command.add("--affinity", "FILE", "The graph that was cut, as Matrix Market", affinity);
  command.add("--representation", "FILE", "Z, as Matrix Market; row i represents point i",
              representation);
}

void GraphPaths::add_to(Outputs& outputs, const Grouping& result) const {
  outputs.add(affinity, [&](auto& file) { io::write_matrix_market(file, result.affinity); });
  outputs.add(representation,
              [&](auto& file) { io::write_matrix_market(file, result.representation); });
}

}  // namespace lnrsi::cli
