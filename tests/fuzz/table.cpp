// Delimited text, read as points, as tracks or as labels.

#include "fuzz.hpp"
#include "io/labels.hpp"
#include "io/tables/records.hpp"
#include "io/tracks/long_tracks.hpp"

void fuzz(std::string_view bytes) {
  using namespace lnrsi::io;
  if (bytes.empty()) return;
  const auto choices = static_cast<unsigned char>(bytes[0]);  // The first byte sets the options.
  Selection selection{.leaves_out_dates = true, .takes_categories = true};
  if (bytes.size() % 4 == 0) selection.missing = {"-", "1"};
  if (bytes.size() % 5 == 0) selection.expected = {{"x", "y"}, {{"a"}, {}}};
  if (choices & 4U) selection.truth = "2";
  if (choices & 8U) selection.table.header = (choices & 16U) != 0;
  if (choices & 128U) selection.table.decimal_mark = ',';
  if (choices & 64U) selection.table.columns = {"1", "2", "3", (choices & 32U) ? "3-5" : "4"};
  attempt([&] {
    std::string content(bytes.substr(1));
    normalise_text(content);
    if (choices & 2U) {
      const std::vector<std::string> names{"a", "b/C.png", "cat"};
      const std::vector<std::string> points = (choices & 1U) ? names : std::vector<std::string>();
      const lnrsi::NamedLabels found =
          complete_truth(labels_of_text(content, selection.truth, {3, &points}), "", 3, 1, points,
                         {}, (choices & 16U) ? Coverage::some : Coverage::all);
      for (const int label : found.labels) require(label >= -1 && label < std::ssize(found.names));
      std::vector<std::string> notes;
      require(number_known(found, notes).labels.size() == 3);
      return;
    }
    const Layout layout = infer_layout(
        content, selection.table, {.missing = selection.missing, .expected = &selection.expected});
    use(choices & 1U ? read_long_tracks(layout, selection, bytes.size() % 2 == 0)
                     : read_features(layout, selection));
  });
}
