// The tracks of Brox and Malik's tracker.

#include "io/tracks/brox.hpp"

#include "fuzz.hpp"
#include "io/tables/records.hpp"

void fuzz(std::string_view bytes) {
  using namespace lnrsi::io;
  attempt([&] {
    std::string content(bytes);
    normalise_text(content);
    const bool keep_sparse = bytes.size() % 2 == 0;
    if (starts_like_brox(content))
      use(read_brox(content, {.truth = "label"}, keep_sparse), false, keep_sparse);
  });
}
