// DeepLabCut's tables of poses.

#include "io/tracks/deeplabcut.hpp"

#include "fuzz.hpp"
#include "io/tables/records.hpp"

void fuzz(std::string_view bytes) {
  using namespace lnrsi::io;
  attempt([&] {
    std::string content(bytes);
    normalise_text(content);
    if (auto contents = read_deeplabcut(content, {})) use(std::move(*contents));
  });
}
