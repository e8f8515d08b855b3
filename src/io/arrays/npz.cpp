#include <algorithm>

#include <zip.h>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/formats.hpp"
#include "io/bytes/words.hpp"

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

/// The numbers of a member, left in the precision that they were read in.
class Numbers {
 public:
  Numbers() = default;
  Numbers(Container& file, const char* name) : array_(to_dense(file.read(file.named(name)))) {
    make_row_major(array_);
  }

  [[nodiscard]] Index size() const {
    return std::visit([](const auto& values) { return values.size(); }, array_.values);
  }
  double operator[](Index i) const {
    return std::visit([i](const auto& values) -> double { return values(i); }, array_.values);
  }

 private:
  Array array_;
};

/// `starts` tells where each row's entries begin, or each column's.
void check_starts(const Vector& starts, Index lines, Index entries) {
  const auto out_of_order = [](double a, double b) { return !(a <= b); };
  if (starts.size() != lines + 1 || starts[0] != 0 || starts[lines] != double(entries) ||
      std::adjacent_find(starts.begin(), starts.end(), out_of_order) != starts.end()) {
    refuse_archive("indices");
  }
}

Array read_scipy_sparse(Container& file, const std::filesystem::path& path) {
  const std::vector<std::string> words = file.read(file.named("format")).words;
  const std::string format = words.empty() ? "" : words[0];
  if (format != "csr" && format != "csc" && format != "coo") {
    throw InputError(text("the sparse format is ", cited(format), "; save it as csr, csc or coo"));
  }
  const bool compressed = format != "coo";
  const bool by_columns = format == "csc";
  const Vector shape = to_doubles(file.read(file.named("shape")));
  constexpr double kLargestSize = 1e18;
  if (shape.size() != 2 || !(shape.array().abs() < kLargestSize).all()) refuse_archive("shape");

  Numbers inner;
  Numbers data;
  Vector outer;
  parallel_for(3, [&](Index part) {
    NpzFile own(path);  // libzip lets only one thread use an archive.
    if (part == 0) inner = Numbers(own, compressed ? "indices" : "col");
    if (part == 1) data = Numbers(own, "data");
    if (part == 2) outer = to_doubles(own.read(own.named(compressed ? "indptr" : "row")));
  });
  const Index count = data.size();
  const Shape size{static_cast<Index>(shape[0]), static_cast<Index>(shape[1])};
  Array matrix = allocate_sparse(size[0], size[1], static_cast<double>(count));
  if (inner.size() != count || (!compressed && outer.size() != count)) refuse_archive("indices");
  if (compressed) check_starts(outer, size[by_columns], count);
  matrix.entries.resize(count);
  parallel_blocks(count, kEntriesPerTask, [&](Index first, Index length) {
    Index line =
        compressed ? std::upper_bound(outer.begin(), outer.end(), first) - outer.begin() - 1 : 0;
    for (Index i = first; i < first + length; ++i) {
      while (compressed && outer[line + 1] <= double(i)) ++line;
      const double major = compressed ? double(line) : outer[i];
      matrix.entries[i] = by_columns ? entry_within(size, inner[i], major, data[i])
                                     : entry_within(size, major, inner[i], data[i]);
    }
  });
  return matrix;
}

}  // namespace

std::unique_ptr<Container> open_npz(const std::filesystem::path& path) {
  auto file = std::make_unique<NpzFile>(path);
  if (file->find("format") && file->find("shape") && file->find("data")) {
    return lone_array(read_scipy_sparse(*file, path));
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
