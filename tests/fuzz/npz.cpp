// Archives of arrays, SciPy's sparse matrices among them.

#include "archive.hpp"

void fuzz(std::string_view bytes) {
  attempt([&] {
    const auto file = lnrsi::io::open_npz(archive_of(bytes));
    use({file->read(file->choose_matrix(""))});
  });
}
