#include "lnrsi/rpca.hpp"

#include "cli/shared.hpp"
#include "cli/terminal.hpp"

namespace lnrsi::cli {
namespace {

class RpcaCommand : public Command {
 public:
  RpcaCommand() : Command("rpca", "Split a matrix into a low-rank part and sparse errors") {
    require("INPUT", "A file, an image folder or a video; - is standard input", input_);
    add("-o,--output", "DIR", "Where low_rank.npy, sparse.npy and noise.npy go", folder_)
        .is_required = true;
    add({"--loss,--norm", "NAME", "l1 (default) for corrupted entries, l21 for corrupted points",
         [this](auto& word) { options_.norm = parse_error_norm(word); }});
    add("--weight", "X", "Weight of the sparse part; lower moves more into it", options_.weight);
    add("--noise", "X",
        "Deviation of the dense noise; 0 gives the exact split. Default: from the data",
        options_.noise);
    add("--rank", "N", "An upper limit on the rank", options_.rank);
    add("--tolerance", "X", "Relative residual at which the solver stops", options_.tolerance);
    add("--max-iterations", "N", "The most iterations of the solver", options_.max_iterations);
    add_input_options(*this, reading_);
    flag("--grey", "Read colour images and video as their brightness", reading_.grey);
    add_run_options();
  }

  void run() override {
    reading_.categories = false;
    Dataset data;
    RpcaResult result;
    RunRecord run = start_record(*this, {input_});
    Outputs outputs({input_});
    outputs.add_folder(folder_);
    const auto add_part = [&](const char* file, const Matrix& part) {
      const auto oriented = [&] {
        return reading_.transpose ? Points(part).transposed() : Points(part);
      };
      outputs.add_matrix(folder_ / file, oriented, [&] { return data.stored_shape; });
    };
    add_part("low_rank.npy", result.low_rank);
    add_part("sparse.npy", result.sparse);
    add_part("noise.npy", result.noise);
    outputs.add_summary(json, run);

    data = read_as_stage(run, [&] { return read_points({input_}, reading_); });
    record_sizes(run, data.points());
    result = robust_pca(data.points(), options_);
    record_summary(run, result.summary);
    outputs.commit();
    print_summary(run, quiet);
  }

 private:
  Path input_;
  Path folder_;
  ReadOptions reading_;
  RpcaOptions options_;
};

}  // namespace

std::unique_ptr<Command> rpca_command() { return std::make_unique<RpcaCommand>(); }

}  // namespace lnrsi::cli
