#include "io/arrays/hdf5_object.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <limits>
#include <mutex>

#include <lzf.h>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::io {
namespace {

constexpr hsize_t kElementsPerSlab = 1U << 22U;
/// The library keeps several KB for each chunk of a selection.
constexpr double kChunksPerSlab = 1024;

/// h5py's own compression. The third of the filter's values is the size of a chunk, or for text of
/// varying length a part of that.
std::size_t undo_lzf(unsigned /*flags*/, std::size_t count, const unsigned* values,
                     std::size_t bytes, std::size_t* room, void** buffer) {
  for (std::size_t size = std::max<std::size_t>(count > 2 ? values[2] : 0, bytes + 1);
       size <= std::numeric_limits<unsigned>::max(); size *= 2) {
    void* unpacked = H5allocate_memory(size, false);
    const unsigned used = unpacked ? lzf_decompress(*buffer, bytes, unpacked, size) : 0;
    const bool needs_more = unpacked && used == 0 && errno == E2BIG;
    if (used > 0) {
      std::swap(*buffer, unpacked);
      *room = size;
    }
    H5free_memory(unpacked);
    if (!needs_more) return used;
  }
  return 0;
}

/// Taking the lock also stops the library printing errors on this thread.
std::unique_lock<std::recursive_mutex> lock_hdf5() {
  constexpr H5Z_filter_t kLzf = 32000;
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  static const H5Z_class2_t lzf{H5Z_CLASS_T_VERS, kLzf, 0, 1, "lzf", nullptr, nullptr, undo_lzf};
  [[maybe_unused]] static const herr_t registered = H5Zregister(&lzf);
  return lock;
}

/// Passes on the result of an HDF5 call, or refuses the file with the innermost cause.
template <typename Result>
Result hdf5_checked(Result result) {
  if (result >= 0) return result;
  std::array<char, 160> kept = {};
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* place) -> herr_t {
    auto& out = *static_cast<decltype(kept)*>(place);
    if (depth == 0 && error->desc) std::string_view(error->desc).copy(out.data(), out.size() - 1);
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &kept);
  const std::string cause = printable(kept.data());
  if (cause.find("version number for") != std::string::npos ||
      cause.find("superblock version") != std::string::npos) {
    throw InputError(text("it is in a newer format than HDF5 ", H5_VERS_MAJOR, ".", H5_VERS_MINOR,
                          " reads; save it without h5py's libver='latest' (", cause, ")"));
  }
  throw InputError(
      text("the HDF5 file is ",
           cause.find("lock") != std::string::npos && cause.find("block") == std::string::npos
               ? "open for writing in another program"
               : "cut short or damaged",
           " (", cause, ")"));
}

using Hdf5Id = std::shared_ptr<const hid_t>;

/// Owns an identifier of any kind.
Hdf5Id own_id(hid_t id) {
  return {new hid_t(hdf5_checked(id)), [](const hid_t* held) {
            const auto lock = lock_hdf5();
            H5Idec_ref(*held);
            delete held;
          }};
}

Shape shape_of_space(hid_t space) {
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::array<hsize_t, H5S_MAX_RANK> sizes = {};
  const int axes = hdf5_checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return {sizes.begin(), sizes.begin() + axes};
}

/// `read` fills a buffer with all the elements in their stored type.
std::vector<std::string> read_hdf5_words(hid_t type, const Shape& shape,
                                         const std::function<herr_t(void*)>& read) {
  constexpr double kUsualWordBytes = 64;
  const std::size_t length = H5Tget_size(type);
  require_memory(element_count(shape) * (double(length) + kUsualWordBytes), "an array of text");
  const auto count = static_cast<std::size_t>(element_count(shape));
  std::vector<std::string> words;
  words.reserve(count);
  if (count == 0) return words;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> stored(count);
    hdf5_checked(read(static_cast<void*>(stored.data())));
    for (char* const word : stored) {
      words.emplace_back(word ? word : "");
      H5free_memory(word);
    }
    return words;
  }
  std::string stored(count * length, '\0');
  hdf5_checked(read(stored.data()));
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view word = std::string_view(stored).substr(i * length, length);
    words.emplace_back(word.substr(0, word.find('\0')));
  }
  return words;
}

/// Reads slabs of whole chunks, so that an interrupt is noticed and no chunk is unpacked twice.
Array read_hdf5_numbers(hid_t dataset, ElementType element, const Shape& shape) {
  const Hdf5Id creation = own_id(H5Dget_create_plist(dataset));
  std::vector<hsize_t> chunk(shape.begin(), shape.end());
  const bool is_chunked = H5Pget_layout(*creation) == H5D_CHUNKED;
  if (is_chunked) H5Pget_chunk(*creation, static_cast<int>(chunk.size()), chunk.data());
  const std::size_t bytes = element.fits_float() ? sizeof(float) : sizeof(double);
  if (H5Pget_nfilters(*creation) > 0) {
    // A chunk is held as it is stored, and twice while it is unpacked.
    const double unpacked = element_count({chunk.begin(), chunk.end()}) * element.bytes;
    require_memory(element_count(shape) * double(bytes) + 3 * unpacked,
                   text("an array of ", describe_shape(shape), ", with its compressed chunks,"));
  }
  Array array = allocate_array(shape, element.fits_float());
  char* const out =
      std::visit([](auto& v) { return reinterpret_cast<char*>(v.data()); }, array.values);
  const hid_t wanted = element.fits_float() ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  if (shape.empty()) {
    hdf5_checked(H5Dread(dataset, wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, out));
    return array;
  }
  const hsize_t rows = shape[0];
  const hsize_t width = static_cast<hsize_t>(element_count(shape)) / rows;
  const hsize_t chunk_rows = is_chunked ? std::clamp<hsize_t>(chunk[0], 1, rows) : 1;
  hsize_t bands = kElementsPerSlab / width / chunk_rows;
  if (is_chunked) {
    const double across = double(width) / element_count({chunk.begin() + 1, chunk.end()});
    bands = static_cast<hsize_t>(std::min(double(bands), kChunksPerSlab / std::max(1., across)));
  }
  const hsize_t step = (bands + 1) * chunk_rows;
  const Hdf5Id stored = own_id(H5Dget_space(dataset));
  std::vector<hsize_t> start(shape.size());
  std::vector<hsize_t> slab(shape.begin(), shape.end());
  for (; start[0] < rows; start[0] += step) {
    check_interrupt();
    slab[0] = std::min(step, rows - start[0]);
    const Hdf5Id memory = own_id(H5Screate_simple(int(slab.size()), slab.data(), nullptr));
    hdf5_checked(
        H5Sselect_hyperslab(*stored, H5S_SELECT_SET, start.data(), nullptr, slab.data(), nullptr));
    hdf5_checked(
        H5Dread(dataset, wanted, *memory, *stored, H5P_DEFAULT, out + start[0] * width * bytes));
  }
  return array;
}

/// Reads a vector of 64-bit integers again as they are, if a double has lost digits of any.
void keep_long_integers(hid_t dataset, ElementType element, Array& array) {
  if (element.kind == 'f' || element.bytes != 8 || long_axes(array.shape) > 1) return;
  const Matrix& values = std::get<Matrix>(array.values);
  if (values.cwiseAbs().maxCoeff() < kLongInteger) return;
  std::string bytes(values.size() * sizeof(std::int64_t), '\0');
  hdf5_checked(H5Dread(dataset, element.kind == 'i' ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64, H5S_ALL,
                       H5S_ALL, H5P_DEFAULT, bytes.data()));
  Source source = Source::memory(bytes);
  array = read_elements(source, array.shape, element);
}

/// Why the values of a data set cannot be had, whatever their type.
std::string storage_obstacle(hid_t dataset) {
  const Hdf5Id creation = own_id(H5Dget_create_plist(dataset));
  // HDF5 would open those files itself, and would give zeros for any that it cannot find.
  if (H5Pget_layout(*creation) == H5D_VIRTUAL || H5Pget_external_count(*creation) > 0) {
    return "keeps its values in other files; give those";
  }
  for (int i = 0; i < H5Pget_nfilters(*creation); ++i) {
    std::array<char, 32> name = {};
    std::size_t values = 0;
    const H5Z_filter_t filter =
        H5Pget_filter2(*creation, i, nullptr, &values, nullptr, name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    return text("is compressed by filter ", filter, ", ", cited(name.data()),
                ", which is not installed; save it with gzip or lzf");
  }
  return "";
}

/// Lets no path leave the file.
Hdf5Id local_links() {
  Hdf5Id access = own_id(H5Pcreate(H5P_LINK_ACCESS));
  const auto refuse = [](const char*, const char*, const char*, const char*, unsigned*, hid_t,
                         void*) -> herr_t { return -1; };
  hdf5_checked(H5Pset_elink_cb(*access, refuse, nullptr));
  return access;
}

}  // namespace

Hdf5Object::Hdf5Object(const std::filesystem::path& path) {
  const auto lock = lock_hdf5();
  file_ = own_id(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  id_ = own_id(H5Oopen(*file_, "/", H5P_DEFAULT));
}

Hdf5Object::Hdf5Object(Hdf5Id file, hid_t id) : file_(std::move(file)), id_(own_id(id)) {}

bool Hdf5Object::is_group() const {
  const auto lock = lock_hdf5();
  return H5Iget_type(*id_) == H5I_GROUP;
}

bool Hdf5Object::is_dataset() const {
  const auto lock = lock_hdf5();
  return H5Iget_type(*id_) == H5I_DATASET;
}

Hdf5Object::Address Hdf5Object::address() const {
  const auto lock = lock_hdf5();
  Address address = 0;
  hdf5_checked(H5Rcreate(&address, *id_, ".", H5R_OBJECT, -1));
  return address;
}

Hdf5Object Hdf5Object::at(Address address) const {
  const auto lock = lock_hdf5();
  return {file_, H5Rdereference2(*file_, H5P_DEFAULT, H5R_OBJECT, &address)};
}

std::vector<Hdf5Object::Link> Hdf5Object::links() const {
  const auto lock = lock_hdf5();
  H5G_info_t group;
  hdf5_checked(H5Gget_info(*id_, &group));
  check_variable_count(group.nlinks);
  std::vector<Link> links;
  // No exception may pass through the library's C code.
  const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* list) -> herr_t {
    try {
      static_cast<std::vector<Link>*>(list)->push_back({name, link->type});
      return 0;
    } catch (const std::bad_alloc&) {
      return -1;
    }
  };
  hdf5_checked(H5Literate(*id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &links));
  return links;
}

bool Hdf5Object::has(const std::string& name) const {
  const auto lock = lock_hdf5();
  return is_group() && H5Lexists(*id_, name.c_str(), *local_links()) > 0;
}

Hdf5Object Hdf5Object::operator[](const std::string& name) const {
  const auto lock = lock_hdf5();
  const Hdf5Id access = local_links();
  return {file_, H5Oopen(*id_, name.c_str(), *access)};
}

std::string Hdf5Object::word(const char* attribute) const {
  const auto lock = lock_hdf5();
  if (H5Aexists(*id_, attribute) <= 0) return "";
  const Hdf5Id opened = own_id(H5Aopen(*id_, attribute, H5P_DEFAULT));
  const Hdf5Id type = own_id(H5Aget_type(*opened));
  if (H5Tget_class(*type) != H5T_STRING) return "";
  const auto words = read_hdf5_words(*type, shape_of_space(*own_id(H5Aget_space(*opened))),
                                     [&](void* out) { return H5Aread(*opened, *type, out); });
  return words.empty() ? "" : words[0];
}

Vector Hdf5Object::numbers(const char* attribute) const {
  const auto lock = lock_hdf5();
  if (H5Aexists(*id_, attribute) <= 0) return {};
  const Hdf5Id opened = own_id(H5Aopen(*id_, attribute, H5P_DEFAULT));
  const double count = element_count(shape_of_space(*own_id(H5Aget_space(*opened))));
  if (count < 1 || count > kMostAxes) return {};
  Vector values(static_cast<Index>(count));
  return H5Aread(*opened, H5T_NATIVE_DOUBLE, values.data()) >= 0 ? values : Vector();
}

Shape Hdf5Object::shape() const {
  const auto lock = lock_hdf5();
  return shape_of_space(*own_id(H5Dget_space(*id_)));
}

Variable Hdf5Object::describe(std::string name) const {
  const auto lock = lock_hdf5();
  const Hdf5Id type = own_id(H5Dget_type(*id_));
  const H5T_class_t kind = H5Tget_class(*type);
  Variable variable{std::move(name), shape(), kind == H5T_STRING};
  const int members = kind == H5T_ENUM || kind == H5T_COMPOUND ? H5Tget_nmembers(*type) : 0;
  const auto has_member = [&](const char* member) {
    return H5Tget_member_index(*type, member) >= 0;
  };
  if (kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM || kind == H5T_STRING) {
    if (members == 2) variable.standing = Variable::Standing::logical;  // As h5py stores booleans.
    variable.obstacle = storage_obstacle(*id_);
  } else if (members == 2 && (has_member("imag") || (has_member("r") && has_member("i")))) {
    variable.obstacle = kComplexObstacle;
  } else {
    const bool has_fields = kind == H5T_COMPOUND || kind == H5T_ARRAY;
    if (has_fields && long_axes(variable.shape) > 0) {
      variable.standing = Variable::Standing::may_be_matrix;
    }
    variable.obstacle = text("holds ", has_fields ? "records" : "neither numbers nor text",
                             "; save a plain array, or a table as CSV");
  }
  return variable;
}

bool Hdf5Object::holds_addresses() const {
  const auto lock = lock_hdf5();
  return is_dataset() && H5Tequal(*own_id(H5Dget_type(*id_)), H5T_STD_REF_OBJ) > 0;
}

std::vector<Hdf5Object::Address> Hdf5Object::read_addresses() const {
  const auto lock = lock_hdf5();
  if (!storage_obstacle(*id_).empty()) throw InputError("a cell array " + storage_obstacle(*id_));
  require_memory(element_count(shape()) * sizeof(Address), "a cell array");
  std::vector<Address> addresses(static_cast<std::size_t>(element_count(shape())));
  if (addresses.empty()) return addresses;
  hdf5_checked(H5Dread(*id_, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, addresses.data()));
  return addresses;
}

Array Hdf5Object::read() const {
  const auto lock = lock_hdf5();
  const Variable variable = describe("");
  if (!variable.obstacle.empty()) throw InputError("a part of the array " + variable.obstacle);
  if (element_count(variable.shape) == 0) return allocate_array(variable.shape, false);
  const Hdf5Id type = own_id(H5Dget_type(*id_));
  if (variable.is_text) {
    const auto read = [&](void* out) {
      return H5Dread(*id_, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out);
    };
    return {.kind = Array::Kind::words,
            .shape = variable.shape,
            .words = read_hdf5_words(*type, variable.shape, read)};
  }
  const char kind = H5Tget_class(*type) == H5T_FLOAT     ? 'f'
                    : H5Tget_sign(*type) == H5T_SGN_NONE ? 'u'
                                                         : 'i';
  const ElementType element{kind, static_cast<int>(H5Tget_size(*type))};
  Array array = read_hdf5_numbers(*id_, element, variable.shape);
  keep_long_integers(*id_, element, array);
  return array;
}

}  // namespace lnrsi::io
