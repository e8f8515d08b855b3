#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/arrays/container.hpp"

/// One reader for each format of arrays.
namespace lnrsi::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
  Shape shape;
  bool column_major = false;
  /// Its kind may also be NumPy's for something other than a number, such as 'U' for text.
  ElementType type;
  bool is_logical = false;

  /// Why it cannot be read, after "the array". Empty if it can.
  [[nodiscard]] std::string obstacle() const;
  [[nodiscard]] bool is_text() const { return type.kind == 'U' || type.kind == 'S'; }
};

[[nodiscard]] NpyHeader read_npy_header(Source& source);
[[nodiscard]] Array read_npy(Source& source);
/// What precedes the elements in a .npy file of this machine's byte order.
[[nodiscard]] std::string npy_header(const Shape& shape, ElementType type);

[[nodiscard]] bool starts_like_idx(std::string_view start);
[[nodiscard]] Array read_idx(Source& source);

[[nodiscard]] bool starts_like_matrix_market(std::string_view start);
[[nodiscard]] Array read_matrix_market(std::string_view content);

/// An archive from scipy.sparse.save_npz holds one unnamed matrix.
[[nodiscard]] std::unique_ptr<Container> open_npz(const std::filesystem::path& path);
/// The bytes of an archive of (array name, .npy file) pairs.
[[nodiscard]] std::string npz_archive(
    const std::vector<std::pair<std::string, std::string>>& files);

/// Any version of a MAT file.
[[nodiscard]] std::unique_ptr<Container> open_mat(const std::filesystem::path& path);
/// Also AnnData, NetCDF 4 and Cell Ranger's matrices.
[[nodiscard]] std::unique_ptr<Container> open_hdf5(const std::filesystem::path& path);

/// An ENVI image, as H x W x B.
struct EnviFiles {
  std::filesystem::path header;
  std::filesystem::path values;
};
/// The two files, if `path` is either of them.
[[nodiscard]] std::optional<EnviFiles> find_envi(const std::filesystem::path& path);
[[nodiscard]] std::unique_ptr<Container> read_envi(std::string_view header, Source& values);
[[nodiscard]] std::unique_ptr<Container> open_envi(const EnviFiles& files);

}  // namespace lnrsi::io
