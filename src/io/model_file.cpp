#include <cmath>
#include <limits>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/formats.hpp"
#include "io/contents.hpp"
#include "io/writers.hpp"

namespace lnrsi {
namespace io {
namespace {

constexpr std::string_view kModelVersionName = "lnrsi_model_version";
constexpr std::string_view kModelParameters = "parameters/";

Labels read_model_integers(Container& file, std::string_view name) {
  Labels integers;
  for (const double value : to_doubles(file.read(file.named(name)))) {
    if (!(std::abs(value) <= std::numeric_limits<int>::max()) || value != std::floor(value)) {
      throw InputError(text("the model is damaged: ", cited(name), " holds ", value));
    }
    integers.push_back(static_cast<int>(value));
  }
  return integers;
}

template <typename Scalar>
RowMatrix<Scalar> read_model_matrix(Container& file, std::size_t index) {
  const Variable& variable = file.variables()[index];
  if (variable.shape.size() != 2) {
    throw InputError(text("the model is damaged: ", cited(variable.name), " is not a matrix"));
  }
  if (element_count(variable.shape) == 0)
    return RowMatrix<Scalar>(variable.shape[0], variable.shape[1]);
  Dataset stored = to_dataset({file.read(index)}, false);
  auto* const ready = std::get_if<RowMatrix<Scalar>>(&stored.values);
  return ready && !stored.transposed ? std::move(*ready) : stored.points().copy<Scalar>();
}

VectorF read_model_values(Container& file, std::string_view name) {
  if (!file.find(name)) return {};
  return to_doubles(file.read(file.named(name))).cast<float>();
}

/// Each word is followed by 256, which no byte equals, and each list by 257.
constexpr int kEndOfWord = 256;
constexpr int kEndOfList = 257;

std::string word_lists_bytes(const std::vector<std::vector<std::string>>& lists) {
  std::vector<int> codes;
  for (const auto& words : lists) {
    for (const std::string& word : words) {
      for (const char byte : word) codes.push_back(static_cast<unsigned char>(byte));
      codes.push_back(kEndOfWord);
    }
    codes.push_back(kEndOfList);
  }
  return npy_bytes(codes.data(), {std::ssize(codes)});
}

/// The names are the first list, and each column's categories the others.
Columns read_model_columns(Container& file) {
  if (!file.find("columns_text")) return {};
  std::vector<std::vector<std::string>> lists(1);
  std::string word;
  for (const int code : read_model_integers(file, "columns_text")) {
    if (code < 0 || code > kEndOfList) {
      throw InputError(text("the model is damaged: its columns' text holds ", code));
    }
    if (code == kEndOfList) {
      lists.emplace_back();
    } else if (code == kEndOfWord) {
      lists.back().push_back(std::exchange(word, {}));
    } else {
      word += static_cast<char>(code);
    }
  }
  if (lists.size() < 2) throw InputError("the model is damaged: its columns are cut short");
  return {std::move(lists[0]), {lists.begin() + 1, lists.end() - 1}};
}

std::unique_ptr<Container> open_model(const Path& path) {
  Source source = Source::file(path);
  auto file = source.is_plain_file() && source.peek(2) == "PK" ? open_npz(path) : nullptr;
  if (!file || !file->find(kModelVersionName)) {
    throw InputError("this is not an lnrsi model; make one with lnrsi cluster --save-model");
  }
  const Labels version = read_model_integers(*file, kModelVersionName);
  if (version.size() != 1 || version[0] < 1) throw InputError("the model's version is damaged");
  if (version[0] > Model::kFormatVersion) {
    throw InputError(text("the model has format version ", version[0], ", which is newer than the ",
                          Model::kFormatVersion, " that this release reads; upgrade lnrsi"));
  }
  return file;
}

}  // namespace

void write_model(OutputFile& file, const Model& model) {
  const MatrixF& exemplars = model.exemplars;
  require_memory(4. * sizeof(float) * static_cast<double>(exemplars.size()), "saving the model");
  std::vector<std::pair<std::string, std::string>> arrays;
  arrays.emplace_back(kModelVersionName, npy_bytes(&Model::kFormatVersion, {}));
  arrays.emplace_back("exemplars",
                      npy_bytes(exemplars.data(), {exemplars.rows(), exemplars.cols()}));
  arrays.emplace_back("labels", npy_bytes(model.labels.data(), {std::ssize(model.labels)}));
  const auto add_list = [&](const char* name, const auto& list) {
    if (std::ssize(list) > 0) arrays.emplace_back(name, npy_bytes(list.data(), {std::ssize(list)}));
  };
  add_list("members", model.members);
  add_list("confidence", model.confidence);
  add_list("reach", model.reach);
  auto lists = model.columns.categories;
  lists.insert(lists.begin(), model.columns.names);
  arrays.emplace_back("columns_text", word_lists_bytes(lists));
  for (const auto& [name, values] : model.parameters) {
    arrays.emplace_back(text(kModelParameters, name),
                        npy_bytes(values.data(), {values.rows(), values.cols()}));
  }
  file.write(npz_archive(arrays));
}

}  // namespace io

Summary save_model(const Model& model, const Path& path) {
  Summary remarks;
  const Model saved = model_to_save(model, remarks);
  io::OutputFile file(path);
  io::write_model(file, saved);
  file.commit();
  return remarks;
}

Model load_model(const Path& path, const Execution& execution) {
  const Job job(execution);
  return io::naming_file(path, [&] {
    const auto file = io::open_model(path);
    Model model{
        .exemplars = io::read_model_matrix<float>(*file, file->named("exemplars")),
        .labels = io::read_model_integers(*file, "labels"),
        .members = file->find("members") ? io::read_model_integers(*file, "members") : Labels(),
        .confidence = io::read_model_values(*file, "confidence"),
        .reach = io::read_model_values(*file, "reach"),
        .columns = io::read_model_columns(*file)};
    for (std::size_t i = 0; i < file->variables().size(); ++i) {
      const std::string& name = file->variables()[i].name;
      if (!name.starts_with(io::kModelParameters)) continue;
      model.parameters[name.substr(io::kModelParameters.size())] =
          io::read_model_matrix<double>(*file, i);
    }
    check_model(model);
    return model;
  });
}

}  // namespace lnrsi
