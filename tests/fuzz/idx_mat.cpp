// The two small binary parsers: IDX files, and the lengths in MAT v5 files.

#include <sstream>

#include "fuzz.hpp"
#include "io/arrays/formats.hpp"

void fuzz(std::string_view bytes) {
  attempt([&] {
    std::istringstream file{std::string(bytes)};
    require(!lnrsi::io::is_whole_mat5(file) || bytes.size() >= 128);
    auto source = lnrsi::io::Source::memory(bytes);
    use({lnrsi::io::read_idx(source)});
  });
}
