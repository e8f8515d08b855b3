#include <algorithm>

#include <zip.h>

#include "io/arrays/formats.hpp"
#include "io/bytes/words.hpp"
#include "runtime/job.hpp"
#include "runtime/text.hpp"

namespace lnrsi::io {
namespace {

using ZipArchive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using ZipSource = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

constexpr std::string_view kNpyExtension = ".npy";

[[noreturn]] void refuse_archive(std::string_view detail) {
  throw InputError(text("the .npz archive is cut short or damaged (", detail, ")"));
}

class NpzFile : public Container {
 public:
  explicit NpzFile(const std::filesystem::path& path)
      : archive_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard),
        file_bytes_(static_cast<double>(std::filesystem::file_size(path))) {
    if (!archive_) refuse_archive("its list of contents cannot be read");
    const zip_int64_t count = zip_get_num_entries(archive_.get(), 0);
    for (zip_int64_t entry = 0; entry < count; ++entry) {
      const char* const stored = zip_get_name(archive_.get(), entry, 0);
      std::string_view name = stored ? stored : "";
      if (!name.ends_with(kNpyExtension) || name.starts_with("__MACOSX/")) continue;
      name.remove_suffix(kNpyExtension.size());
      Source source = open_entry(entry);
      const NpyHeader header = read_npy_header(source);
      add({std::string(name), header.shape, header.is_text()});
      entries_.push_back(entry);
    }
    if (entries_.empty()) {
      throw InputError("this zip archive holds no NumPy arrays; unpack it, or save a sheet as CSV");
    }
  }

  Array read(std::size_t index) override {
    Source source = open_entry(entries_[index]);
    return read_npy(source);
  }

 private:
  Source open_entry(zip_int64_t entry) {
    zip_stat_t status;
    zip_file_t* const opened = zip_stat_index(archive_.get(), entry, 0, &status) == 0
                                   ? zip_fopen_index(archive_.get(), entry, 0)
                                   : nullptr;
    if (!opened) refuse_archive(zip_strerror(archive_.get()));
    const std::shared_ptr<zip_file_t> file(opened, zip_fclose);
    const auto reader = [file](char* buffer, std::size_t size) {
      const zip_int64_t count = zip_fread(file.get(), buffer, size);
      if (count < 0) refuse_archive(zip_file_strerror(file.get()));
      return static_cast<std::size_t>(count);
    };
    const double expansion = status.comp_method == ZIP_CM_STORE ? 1 : kMostExpansion;
    return {reader, std::min(static_cast<double>(status.size), file_bytes_ * expansion)};
  }

  ZipArchive archive_;
  double file_bytes_;
  std::vector<zip_int64_t> entries_;
};

Array read_scipy_sparse(Container& file) {
  const auto numbers = [&](const char* name) { return to_doubles(file.read(file.named(name))); };
  const std::vector<std::string> words = file.read(file.named("format")).words;
  const std::string format = words.empty() ? "" : words[0];
  if (format != "csr" && format != "csc" && format != "coo") {
    throw InputError(text("the sparse format is ", cited(format), "; save it as csr, csc or coo"));
  }
  const Vector shape = numbers("shape");
  const Vector data = numbers("data");
  constexpr double kLargestSize = 1e18;
  if (shape.size() != 2 || !(shape.array().abs() < kLargestSize).all()) refuse_archive("shape");
  const auto count = static_cast<double>(data.size());
  Array matrix = allocate_sparse(static_cast<Index>(shape[0]), static_cast<Index>(shape[1]), count);
  const Vector outer = numbers(format == "coo" ? "row" : "indptr");
  const Vector inner = numbers(format == "coo" ? "col" : "indices");
  const Index outer_size = format == "coo" ? data.size() : matrix.shape[format == "csc"] + 1;
  if (inner.size() != data.size() || outer.size() != outer_size) refuse_archive("indices");
  Index run = 0;
  for (Index i = 0; i < data.size(); ++i) {
    while (format != "coo" && run + 1 < outer.size() && outer[run + 1] <= double(i)) ++run;
    const double major = format == "coo" ? outer[i] : static_cast<double>(run);
    if (format == "csc") {
      add_entry(matrix, inner[i], major, data[i]);
    } else {
      add_entry(matrix, major, inner[i], data[i]);
    }
  }
  return matrix;
}

}  // namespace

std::unique_ptr<Container> open_npz(const std::filesystem::path& path) {
  auto file = std::make_unique<NpzFile>(path);
  if (file->find("format") && file->find("shape") && file->find("data")) {
    return lone_array(read_scipy_sparse(*file));
  }
  return file;
}

std::string npz_archive(const std::vector<std::pair<std::string, std::string>>& files) {
  constexpr time_t kFixedTime = 946'771'200;  // The same arrays give the same archive.
  // Everything here happens in memory, so nothing else can fail.
  const auto check = [](bool succeeded) {
    if (!succeeded) throw std::bad_alloc();
  };
  const ZipSource memory(zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  check(memory != nullptr);
  ZipArchive archive(zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr), zip_discard);
  check(archive != nullptr);
  zip_source_keep(memory.get());
  for (const auto& [name, bytes] : files) {
    ZipSource content(zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0),
                      zip_source_free);
    const zip_int64_t entry = zip_file_add(archive.get(), text(name, kNpyExtension).c_str(),
                                           content.get(), ZIP_FL_ENC_UTF_8);
    check(entry >= 0);
    std::ignore = content.release();
    check(zip_set_file_compression(archive.get(), entry, ZIP_CM_STORE, 0) == 0 &&
          zip_file_set_mtime(archive.get(), entry, kFixedTime, 0) == 0);
  }
  check(zip_close(archive.get()) == 0);
  std::ignore = archive.release();
  zip_stat_t status;
  check(zip_source_stat(memory.get(), &status) == 0 && zip_source_open(memory.get()) == 0);
  std::string bytes(status.size, '\0');
  check(zip_source_read(memory.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  return bytes;
}

}  // namespace lnrsi::io
