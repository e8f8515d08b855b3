#include "io/tracks/brox.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/labels.hpp"
#include "io/tables/records.hpp"
#include "io/tracks/positions.hpp"

namespace lnrsi::io {
namespace {

class BroxLines {
 public:
  explicit BroxLines(std::string_view content) : reader_(content, kBlanks) {}

  /// False at the end.
  bool advance() {
    while (reader_.next(record_)) {
      if (!record_.is_comment && record_.filled_size() > 0) return true;
    }
    return false;
  }
  [[nodiscard]] std::size_t width() const { return record_.filled_size(); }
  [[nodiscard]] Index line() const { return record_.line; }

  /// The next line, which must be `Count` numbers.
  template <std::size_t Count>
  std::array<double, Count> take(std::string_view what) {
    if (!advance()) throw InputError(text("the file is cut short: it ends before ", what));
    std::array<double, Count> numbers{};
    for (std::size_t i = 0; i < Count; ++i) {
      const auto number = width() == Count ? parse_number(record_.cells[i]) : std::nullopt;
      if (!number || std::isinf(*number))
        throw InputError(text("line ", line(), " must be ", what));
      numbers[i] = *number;
    }
    return numbers;
  }

  [[nodiscard]] int whole_below(double number, int limit, std::string_view what) const {
    if (number >= 0 && number < limit && number == std::floor(number))
      return static_cast<int>(number);
    throw InputError(text("line ", line(), ": ", what, " is ", number,
                          ", but must be a whole number from 0 to ", limit - 1));
  }

 private:
  RecordReader reader_;
  Record record_;
};

}  // namespace

bool starts_like_brox(std::string_view content) {
  BroxLines lines(content);
  return std::ranges::all_of(std::array<std::size_t, 4>{1, 1, 2, 3}, [&](std::size_t width) {
    return lines.advance() && lines.width() == width;
  });
}

Contents read_brox(std::string_view content, const Selection& selection, bool keep_sparse) {
  constexpr int kMostCounted = 10'000'000;
  BroxLines lines(content);
  const auto count = [&](std::string_view what) {
    return lines.whole_below(lines.take<1>(what)[0], kMostCounted, what);
  };
  const int frames = count("the number of frames");
  const int tracks = count("the number of tracks");
  Contents contents;
  std::vector<Position> positions;
  std::vector<std::string> labels;
  for (int track = 0; track < tracks; ++track) {
    check_interrupt();
    const auto [label, length] = lines.take<2>("a track's label and length");
    labels.push_back(spell_number(label));
    contents.row_names.push_back(std::to_string(track + 1));
    for (int left = lines.whole_below(length, frames + 1, "the length"); left > 0; --left) {
      const auto [x, y, frame] = lines.take<3>("a position's x, y and frame");
      positions.push_back(
          {track, lines.whole_below(frame, frames, "the frame"), x, y, lines.line()});
    }
  }
  if (lines.advance())
    throw InputError(text("line ", lines.line(), " follows the last of the ", tracks, " tracks"));
  if (positions.empty()) throw InputError("the file holds no positions");
  contents.array = tabulate(std::move(positions), contents.row_names, frames, keep_sparse);
  contents.row_names.clear();
  if (selection.truth == "label")
    contents.truth = labels_of_array(array_of_words(std::move(labels)));
  return contents;
}

}  // namespace lnrsi::io
