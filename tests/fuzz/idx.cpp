#include "fuzz.hpp"
#include "io/arrays/formats.hpp"

void fuzz(std::string_view bytes) {
  attempt([&] {
    auto source = lnrsi::io::Source::memory(bytes);
    use({lnrsi::io::read_idx(source)});
  });
}
