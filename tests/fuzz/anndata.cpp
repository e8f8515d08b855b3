// Our reading of AnnData and MAT v7.3, in a sound HDF5 file that is made of the input's parts:
// paths and .npy files in turn. A path with @ names an attribute.

#include <hdf5.h>

#include "archive.hpp"
#include "io/arrays/mat.hpp"

namespace {

void store(hid_t file, const std::string& path, lnrsi::io::Array array) {
  const std::vector<hsize_t> sizes(array.shape.begin(), array.shape.end());
  const bool is_text = array.kind == lnrsi::io::Array::Kind::words;
  std::vector<const char*> words;
  words.reserve(array.words.size());
  for (const std::string& word : array.words) words.push_back(word.c_str());
  const lnrsi::Vector numbers = is_text ? lnrsi::Vector() : to_doubles(array);
  const void* const values =
      is_text ? static_cast<void*>(words.data()) : static_cast<const void*>(numbers.data());
  const hid_t type = H5Tcopy(is_text ? H5T_C_S1 : H5T_NATIVE_DOUBLE);
  if (is_text) H5Tset_size(type, H5T_VARIABLE);
  const hid_t space = H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr);
  const hid_t links = H5Pcreate(H5P_LINK_CREATE);
  H5Pset_create_intermediate_group(links, 1);
  const std::size_t at = path.find('@');
  const hid_t made =
      at == std::string::npos
          ? H5Dcreate2(file, path.c_str(), type, space, links, H5P_DEFAULT, H5P_DEFAULT)
          : H5Acreate_by_name(file, ("/" + path.substr(0, at)).c_str(), &path[at + 1], type, space,
                              H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  at == std::string::npos ? H5Dwrite(made, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values)
                          : H5Awrite(made, type, values);
  for (const hid_t id : {made, links, space, type}) H5Idec_ref(id);
}

}  // namespace

void fuzz(std::string_view bytes) {
  using namespace lnrsi::io;
  static const auto path = std::filesystem::temp_directory_path() / "lnrsi-fuzz.h5ad";
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  require(file >= 0);
  for (const auto& part : parts_of(bytes)) {
    Source source = Source::memory(part.second);
    attempt([&] { store(file, part.first, read_npy(source)); });
  }
  H5Fclose(file);
  attempt([&] { use_all(*open_hdf5(path)); });
  attempt([&] { use_all(*open_mat73(path)); });
  std::filesystem::remove(path);
}
