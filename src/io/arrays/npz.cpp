#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <zip.h>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/formats.hpp"
#include "io/arrays/sparse.hpp"

namespace lnrsi::io {
namespace {

using ZipArchive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using ZipSource = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

constexpr std::string_view kNpyExtension = ".npy";

[[noreturn]] void refuse_archive(std::string_view detail) {
  throw InputError(text("the .npz archive is cut short or damaged (", detail, ")"));
}

/// The .npy file of an entry. The source keeps the archive open.
Source open_entry(const std::shared_ptr<zip_t>& archive, zip_int64_t entry, double file_bytes) {
  zip_stat_t status;
  zip_file_t* const opened = zip_stat_index(archive.get(), entry, 0, &status) == 0
                                 ? zip_fopen_index(archive.get(), entry, 0)
                                 : nullptr;
  if (!opened) refuse_archive(zip_strerror(archive.get()));
  const std::shared_ptr<zip_file_t> file(opened, [archive](zip_file_t* own) { zip_fclose(own); });
  const auto reader = [file](char* buffer, std::size_t size) {
    const zip_int64_t count = zip_fread(file.get(), buffer, size);
    if (count < 0) refuse_archive(zip_file_strerror(file.get()));
    return static_cast<std::size_t>(count);
  };
  const double expansion = status.comp_method == ZIP_CM_STORE ? 1 : kMostExpansion;
  return {reader, std::min(static_cast<double>(status.size), file_bytes * expansion)};
}

std::shared_ptr<zip_t> open_zip(const std::filesystem::path& path) {
  zip_t* const archive = zip_open(path.c_str(), ZIP_RDONLY, nullptr);
  if (!archive) refuse_archive("its list of contents cannot be read");
  return {archive, zip_discard};
}

/// np.savez pickles a sparse matrix or a DataFrame, and stores a table as a list of records.
bool hides_matrix(const NpyHeader& header, Source& source) {
  constexpr std::size_t kPickleStart = 1024;
  if (header.type.kind == 'V') return long_axes(header.shape) > 0;
  if (header.type.kind != 'O') return false;
  const std::string_view pickle = source.peek(kPickleStart);
  return std::ranges::any_of(std::array{"scipy.sparse", "pandas"}, [&](const char* package) {
    return pickle.find(package) != std::string_view::npos;
  });
}

struct NpzMember {
  Variable variable;
  zip_int64_t entry = 0;
};

/// The members by name, and their names in the archive's order.
struct NpzMembers {
  std::map<std::string, NpzMember, std::less<>> by_name;
  std::vector<std::string> order;
};

NpzMembers list_members(const std::shared_ptr<zip_t>& archive, double file_bytes) {
  NpzMembers members;
  const zip_int64_t count = zip_get_num_entries(archive.get(), 0);
  for (zip_int64_t entry = 0; entry < count; ++entry) {
    const char* const stored = zip_get_name(archive.get(), entry, 0);
    std::string name = stored ? stored : "";
    if (!name.ends_with(kNpyExtension) || name.starts_with("__MACOSX/")) continue;
    name.resize(name.size() - kNpyExtension.size());
    Source source = open_entry(archive, entry, file_bytes);
    const NpyHeader header = read_npy_header(source);
    const auto standing = header.is_logical              ? Variable::Standing::logical
                          : hides_matrix(header, source) ? Variable::Standing::may_be_matrix
                                                         : Variable::Standing::plain;
    members.by_name[name] = {{name, header.shape, header.is_text(), standing, header.obstacle()},
                             entry};
    members.order.push_back(name);
    check_variable_count(members.order.size());
    check_interrupt();
  }
  if (members.order.empty()) {
    throw InputError("this zip archive holds no NumPy arrays; unpack it, or save a sheet as CSV");
  }
  return members;
}

}  // namespace

std::unique_ptr<Container> open_npz(const std::filesystem::path& path) {
  const std::shared_ptr<zip_t> archive = open_zip(path);
  const auto file_bytes = static_cast<double>(std::filesystem::file_size(path));
  const auto members = std::make_shared<NpzMembers>(list_members(archive, file_bytes));
  auto file = std::make_unique<Container>();
  // People also save a sparse matrix's parts themselves: X_data, X_indices, X_indptr, X_shape.
  std::set<std::string> taken;
  for (const std::string& name : members->order) {
    if (!name.ends_with("data")) continue;
    std::string prefix = name.substr(0, name.size() - std::string_view("data").size());
    const SparseParts parts{
        [=](const char* part) { return members->by_name.contains(prefix + part); },
        [=](const char* part) {  // libzip lets only one thread use an archive.
          Source source =
              open_entry(open_zip(path), members->by_name.at(prefix + part).entry, file_bytes);
          return read_npy(source);
        }};
    if (!holds_sparse_parts(parts) || !parts.has("shape")) continue;
    for (const char* const part : kSparsePartNames) taken.insert(prefix + part);
    const std::vector<std::string> format =
        parts.has("format") ? parts.read("format").words : std::vector<std::string>();
    const Shape shape = sparse_shape(to_doubles(parts.read("shape")));
    prefix.erase(prefix.find_last_not_of("_./") + 1);
    file->add({prefix.empty() && !parts.has("format") ? name : prefix, shape},
              [=] { return read_sparse_parts(parts, shape, format.empty() ? "" : format[0]); });
  }
  for (const std::string& name : members->order) {
    if (taken.contains(name)) continue;
    const NpzMember& member = members->by_name[name];
    file->add(member.variable, [archive, entry = member.entry, file_bytes] {
      Source source = open_entry(archive, entry, file_bytes);
      return read_npy(source);
    });
  }
  return file;
}

std::string npz_archive(const std::vector<std::pair<std::string, std::string>>& files) {
  constexpr time_t kFixedTime = 946'771'200;  // The same arrays give the same archive.
  double total = 0;
  for (const auto& file : files) total += static_cast<double>(file.second.size());
  require_memory(2 * total, "making the .npz archive");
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
