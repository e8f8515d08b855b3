// The summaries that --like reads. One that loads must also group a few points, or be refused.

#include "fuzz.hpp"
#include "lnrsi/io.hpp"

void fuzz(std::string_view bytes) {
  attempt([&] {
    const lnrsi::Matrix points{{0, 1}, {0, 2}, {1, 2}, {8, 0}, {9, 1}, {9, 2}};
    require(lnrsi::cluster(points, lnrsi::options_like(bytes)).labels.size() == 6);
  });
}
