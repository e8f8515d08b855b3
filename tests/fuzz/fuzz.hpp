#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string_view>

#include "base/job.hpp"
#include "io/contents.hpp"

/// Each target defines this.
void fuzz(std::string_view bytes);

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// A parser may succeed, or refuse in one line. Any other ending is a finding.
inline void attempt(const std::function<void()>& parse) {
  constexpr std::size_t kBudget = 16U << 20U;
  const lnrsi::Job job({.threads = 1, .memory = kBudget});
  try {
    parse();
  } catch (const lnrsi::InputError& error) {
    require(std::string_view(error.what()).find_first_of("\r\n") == std::string_view::npos);
  }
}

/// Goes on as the readers do, and visits the ends of the result so that wrong sizes show.
inline void use(lnrsi::io::Contents contents, bool transpose = false, bool keep_sparse = false) {
  if (lnrsi::io::element_count(contents.array.shape) == 0) return;
  const lnrsi::Dataset dataset = lnrsi::io::to_dataset(std::move(contents), transpose, keep_sparse);
  const lnrsi::Points points = dataset.points();
  [[maybe_unused]] const volatile double ends =
      points(0, 0) + points(points.rows() - 1, points.cols() - 1);
  require(dataset.names.empty() || std::ssize(dataset.names) == points.rows());
  require(!dataset.truth || std::ssize(dataset.truth->labels) == points.rows());
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
