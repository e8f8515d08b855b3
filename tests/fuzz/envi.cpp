// An ENVI header and, after "<>", its values. The cube goes on to become pixels.

#include "fuzz.hpp"
#include "io/arrays/formats.hpp"
#include "io/cubes.hpp"
#include "io/sentinels.hpp"

void fuzz(std::string_view bytes) {
  using namespace lnrsi::io;
  const std::string_view header = bytes.substr(0, bytes.find("<>"));
  attempt([&] {
    Source values = Source::memory(bytes.substr(std::min(bytes.size(), header.size() + 2)));
    Input input{read_envi(header, values)};
    const auto format = static_cast<Input::Format>(bytes.size() % 3);
    lnrsi::Dataset pixels = to_pixels(read_matrix(input, {}), format, false);
    mark_blank_pixels(pixels);
    mark_sentinels(pixels);
    require(pixels.points().rows() == pixels.pixel_grid->height * pixels.pixel_grid->width);
  });
}
