// Our own checks of a MAT file, which run before matio sees it.

#include <sstream>

#include "fuzz.hpp"
#include "io/arrays/mat_check.hpp"

void fuzz(std::string_view bytes) {
  attempt([&] {
    std::istringstream file{std::string(bytes)};
    for (const auto place : lnrsi::io::check_mat5_outline(file)) {
      lnrsi::io::check_mat5_array(file, place);
    }
  });
}
