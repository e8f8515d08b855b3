#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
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

[[nodiscard]] std::unique_ptr<Container> open_mat(const std::filesystem::path& path);
[[nodiscard]] std::unique_ptr<Container> open_hdf5(const std::filesystem::path& path);
/// The dense arrays of a MAT v7.3 file, which is HDF5 with each array's axes reversed.
[[nodiscard]] std::unique_ptr<Container> open_mat_as_hdf5(const std::filesystem::path& path);

/// Neither HDF5 nor matio, which calls it, promises thread safety, so every call to either holds
/// this lock. Taking it also stops HDF5 printing errors on this thread.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_hdf5();

}  // namespace lnrsi::io
