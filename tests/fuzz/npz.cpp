// Archives of arrays, SciPy's sparse matrices among them.

#include "archive.hpp"

void fuzz(std::string_view bytes) {
  attempt([&] { use_all(*lnrsi::io::open_npz(archive_of(bytes))); });
}
