#include "io/input.hpp"

#include "io/arrays/formats.hpp"
#include "io/images.hpp"
#include "io/tables/records.hpp"

namespace lnrsi::io {
namespace {

constexpr std::size_t kBytesToRecognise = 520;
constexpr std::size_t kMatVersionEnd = std::string_view("MATLAB 5.0").size();

bool starts_like_hdf5(std::string_view start) {
  constexpr std::string_view kSignature = "\x89HDF";
  constexpr std::size_t kUserBlock = 512;
  return start.starts_with(kSignature) ||
         (start.size() > kUserBlock && start.substr(kUserBlock).starts_with(kSignature));
}

bool is_binary(std::string_view start) {
  return !starts_like_utf16(start) && start.find('\0') != std::string_view::npos;
}

std::unique_ptr<Container> open_arrays(const Path& path, Source& source) {
  const std::string start(source.peek(kBytesToRecognise));
  if (start.starts_with(kNpyMagic)) return lone_array(read_npy(source));
  if (starts_like_idx(start)) return lone_array(read_idx(source));
  if (start.starts_with("CDF") && is_binary(start)) {
    throw InputError("this is classic NetCDF; save it as NetCDF 4, as nccopy -k nc4 does");
  }
  const std::string extension = lower_case(path.extension().string());
  const bool is_mat = start.starts_with("MATLAB ") &&
                      (extension == ".mat" || start.find(" MAT-file") == kMatVersionEnd);
  const auto open = is_mat                         ? open_mat
                    : starts_like_hdf5(start)      ? open_hdf5
                    : start.starts_with("PK\3\4")  ? open_npz
                    : !is_binary(start)            ? nullptr
                    : extension == ".mat"          ? open_mat
                    : extension.starts_with(".h5") ? open_hdf5
                                                   : nullptr;
  if (open && !source.is_plain_file()) {
    throw InputError(
        "MAT, HDF5 and .npz data cannot come from a pipe or gzip; give the plain file");
  }
  if (open) return open(path);
  if (!is_binary(start)) return nullptr;
  throw InputError(
      "it holds NUL bytes, so it is not text, and it is not .npy, .npz, MAT, HDF5 or IDX either");
}

}  // namespace

Input open_input(const Path& path, const ImageRequest& images) {
  if (holds_images(path)) return read_images({path}, images);
  if (const auto envi = find_envi(path))
    return {.arrays = open_envi(*envi), .format = Input::Format::cube};
  Source source = Source::file(path);
  if (source.peek(1).empty()) throw InputError("the file is empty");
  Input input{open_arrays(path, source)};
  if (input.arrays) return input;
  input.table = source.rest();
  normalise_text(input.table);
  if (starts_like_matrix_market(input.table)) return {lone_array(read_matrix_market(input.table))};
  if (lower_case(path.extension().string()) == ".mtx") {
    throw InputError("line 1 must start with %%MatrixMarket");
  }
  return input;
}

std::string describe_path(const Path& path) {
  return path == "-" ? "standard input" : printable(path.string());
}

void append(std::vector<std::string>& list, const std::vector<std::string>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace lnrsi::io
