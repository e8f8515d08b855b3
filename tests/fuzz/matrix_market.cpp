#include "fuzz.hpp"
#include "io/arrays/formats.hpp"

void fuzz(std::string_view bytes) {
  attempt([&] { use({lnrsi::io::read_matrix_market(bytes)}); });
}
