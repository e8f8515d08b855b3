// MAT files of versions 4 to 7. Version 7.3 is HDF5, whose library is not ours to fuzz.

#include "archive.hpp"

void fuzz(std::string_view bytes) {
  if (bytes.find("\x89HDF") != std::string_view::npos) return;
  attempt([&] { use_all(*lnrsi::io::open_mat(file_of(bytes))); });
}
