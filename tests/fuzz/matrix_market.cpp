#include "fuzz.hpp"
#include "io/arrays/formats.hpp"
#include "io/tables/records.hpp"

void fuzz(std::string_view bytes) {
  using namespace lnrsi::io;
  attempt([&] {
    std::string content(bytes);
    normalise_text(content);
    use({read_matrix_market(content)});
  });
}
