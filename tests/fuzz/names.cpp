// What is read out of images besides their pixels: EXIF, and the numbers in their names.

#include "fuzz.hpp"
#include "io/natural_order.hpp"
#include "media/front/orientation.hpp"

void fuzz(std::string_view bytes) {
  std::vector<int> samples{1, 2, 3, 4, 5, 6};
  lnrsi::ImageShape shape{2, 3};
  lnrsi::media::turn_upright(samples, shape, 1, lnrsi::media::exif_orientation(bytes));
  require(std::ranges::is_permutation(samples, std::vector{1, 2, 3, 4, 5, 6}));

  std::vector<std::filesystem::path> names;
  for (std::size_t start = 0, end = 0; start < bytes.size(); start = end + 1) {
    end = std::min(bytes.find(' ', start), bytes.size());
    names.emplace_back(bytes.substr(start, end - start));
  }
  std::vector<std::filesystem::path> reversed(names.rbegin(), names.rend());
  lnrsi::io::sort_naturally(names);
  lnrsi::io::sort_naturally(reversed);
  require(names == reversed);
}
