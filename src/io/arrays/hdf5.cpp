#include <algorithm>
#include <array>
#include <exception>

#include <hdf5.h>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/formats.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::io {
namespace {

constexpr hsize_t kElementsPerSlab = 1U << 22U;

/// Passes on the result of an HDF5 call, or refuses the file with the innermost cause.
template <typename Result>
Result hdf5_checked(Result result) {
  if (result >= 0) return result;
  std::array<char, 160> cause = {};
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* kept) -> herr_t {
    auto& out = *static_cast<decltype(cause)*>(kept);
    if (depth == 0 && error->desc) std::string_view(error->desc).copy(out.data(), out.size() - 1);
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  throw InputError(text("the HDF5 file is cut short, damaged, in use or compressed in an ",
                        "unsupported way (", printable(cause.data()), ")"));
}

/// Owns an HDF5 identifier of any kind.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id) : id_(hdf5_checked(id)) {}
  ~Hdf5Id() {
    const auto lock = lock_hdf5();
    H5Idec_ref(id_);
  }
  Hdf5Id(const Hdf5Id&) = delete;
  Hdf5Id& operator=(const Hdf5Id&) = delete;
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

Shape hdf5_shape(hid_t dataset) {
  const Hdf5Id space(H5Dget_space(dataset));
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::array<hsize_t, H5S_MAX_RANK> sizes = {};
  const int axes = hdf5_checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return {sizes.begin(), sizes.begin() + axes};
}

/// Reads slabs of whole chunks, so that an interrupt is noticed and no chunk is unpacked twice.
Array read_hdf5_numbers(hid_t dataset, hid_t type, hid_t creation, const Shape& shape) {
  const ElementType element{H5Tget_class(type) == H5T_FLOAT ? 'f' : 'i',
                            static_cast<int>(H5Tget_size(type))};
  Array array = allocate_array(shape, element.fits_float());
  const auto count = static_cast<hsize_t>(element_count(shape));
  const std::size_t bytes = element.fits_float() ? sizeof(float) : sizeof(double);
  char* const out =
      std::visit([](auto& v) { return reinterpret_cast<char*>(v.data()); }, array.values);
  const hid_t wanted = element.fits_float() ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  if (shape.empty()) {
    hdf5_checked(H5Dread(dataset, wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, out));
    return array;
  }
  std::array<hsize_t, H5S_MAX_RANK> chunk = {1};
  if (H5Pget_layout(creation) == H5D_CHUNKED) H5Pget_chunk(creation, H5S_MAX_RANK, chunk.data());
  const hsize_t rows = shape[0];
  const hsize_t width = count / rows;
  const hsize_t chunk_rows = std::clamp<hsize_t>(chunk[0], 1, rows);
  const hsize_t step = (kElementsPerSlab / width / chunk_rows + 1) * chunk_rows;
  const Hdf5Id stored(H5Dget_space(dataset));
  std::vector<hsize_t> start(shape.size());
  std::vector<hsize_t> slab(shape.begin(), shape.end());
  for (; start[0] < rows; start[0] += step) {
    check_interrupt();
    slab[0] = std::min(step, rows - start[0]);
    const Hdf5Id memory(H5Screate_simple(static_cast<int>(slab.size()), slab.data(), nullptr));
    hdf5_checked(
        H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), nullptr, slab.data(), nullptr));
    hdf5_checked(
        H5Dread(dataset, wanted, memory, stored, H5P_DEFAULT, out + start[0] * width * bytes));
  }
  return array;
}

Array read_hdf5_words(hid_t dataset, hid_t type, const Shape& shape) {
  const std::size_t length = H5Tget_size(type);
  require_memory(element_count(shape) * double(length + sizeof(std::string)), "an array of text");
  const auto count = static_cast<std::size_t>(element_count(shape));
  Array array{.kind = Array::Kind::words, .shape = shape};
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> words(count);
    void* const buffer = static_cast<void*>(words.data());
    hdf5_checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer));
    for (const char* const word : words) array.words.emplace_back(word ? word : "");
#if H5_VERSION_GE(1, 12, 0)
    H5Treclaim(type, Hdf5Id(H5Dget_space(dataset)), H5P_DEFAULT, buffer);
#else
    H5Dvlen_reclaim(type, Hdf5Id(H5Dget_space(dataset)), H5P_DEFAULT, buffer);
#endif
    return array;
  }
  std::string stored(count * length, '\0');
  hdf5_checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.data()));
  for (std::size_t i = 0; i < count; ++i) {
    const std::string word = stored.substr(i * length, length);
    array.words.push_back(word.substr(0, word.find('\0')));
  }
  return array;
}

class Hdf5File : public Container {
 public:
  Hdf5File(const std::filesystem::path& path, bool is_mat)
      : file_(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)), is_mat_(is_mat) {
    const herr_t status = H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, visit, this);
    if (failure_) std::rethrow_exception(failure_);
    hdf5_checked(status);
  }

  Array read(std::size_t index) override {
    const auto lock = lock_hdf5();
    const Variable& variable = variables()[index];
    const Hdf5Id dataset(H5Dopen2(file_, paths_[index].c_str(), H5P_DEFAULT));
    const Hdf5Id creation(H5Dget_create_plist(dataset));
    // HDF5 would open those files itself, and would give zeros for any that it cannot find.
    if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0) {
      throw InputError(text(cited(variable.name), " keeps its values in other files; give those"));
    }
    const Hdf5Id type(H5Dget_type(dataset));
    if (element_count(variable.shape) == 0) return allocate_array(variable.shape, false);
    const Shape stored = hdf5_shape(dataset);
    Array array = variable.is_text ? read_hdf5_words(dataset, type, stored)
                                   : read_hdf5_numbers(dataset, type, creation, stored);
    array.shape = variable.shape;
    array.column_major = is_mat_;
    return array;
  }

 private:
  /// No exception may pass through the library's C code.
  static herr_t visit(hid_t root, const char* name, const H5L_info_t* link, void* self) {
    auto& file = *static_cast<Hdf5File*>(self);
    try {
      if (link->type == H5L_TYPE_HARD) file.list(root, name);
      return 0;
    } catch (...) {
      file.failure_ = std::current_exception();
      return 1;
    }
  }

  void list(hid_t root, const std::string& name) {
    check_nesting(std::ranges::count(name, '/'));
    if (is_mat_ && name.starts_with('#')) return;  // The insides of cell arrays and objects.
    const Hdf5Id object(H5Oopen(root, name.c_str(), H5P_DEFAULT));
    if (H5Iget_type(object) != H5I_DATASET) return;
    const H5T_class_t kind = H5Tget_class(Hdf5Id(H5Dget_type(object)));
    // h5py stores booleans as an enumeration.
    if (kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM || kind == H5T_STRING) {
      Variable variable{name, hdf5_shape(object), kind == H5T_STRING};
      if (is_mat_) {
        if (H5Aexists(object, "MATLAB_empty") > 0) variable.shape = {0, 0};
        std::ranges::reverse(variable.shape);
        std::ranges::replace(variable.name, '/', '.');
      }
      add(std::move(variable));
      paths_.push_back(name);
    }
  }

  Hdf5Id file_;
  bool is_mat_;
  std::vector<std::string> paths_;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_lock<std::recursive_mutex> lock_hdf5() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

std::unique_ptr<Container> open_hdf5(const std::filesystem::path& path) {
  const auto lock = lock_hdf5();
  return std::make_unique<Hdf5File>(path, false);
}

std::unique_ptr<Container> open_mat_as_hdf5(const std::filesystem::path& path) {
  const auto lock = lock_hdf5();
  return std::make_unique<Hdf5File>(path, true);
}

}  // namespace lnrsi::io
