#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/arrays/array.hpp"
#include "io/tables/table.hpp"
#include "lnrsi/io.hpp"

namespace lnrsi::io {

/// Whether a cell may be empty, and then gives kRejected.
enum class Gaps { refused, allowed };

/// The points that labels are for, as far as they are known.
struct Labelled {
  std::optional<Index> count;
  const std::vector<std::string>* names = nullptr;
  std::optional<ImageShape> grid;
};

/// The labels in a vector of numbers or words, or in a map, in which 0 and below are no label.
[[nodiscard]] NamedLabels labels_of_array(Array array);
/// The labels in a column that was parsed as words.
[[nodiscard]] NamedLabels labels_of_column(const Layout& layout, const Table& table,
                                           std::size_t column, Gaps gaps = Gaps::refused);
/// The labels in the normalised text of a table. `name` may be empty.
[[nodiscard]] NamedLabels labels_of_text(std::string_view content, const std::string& name,
                                         const Labelled& points);
/// The labels of FILE or FILE:NAME.
[[nodiscard]] NamedLabels labels_of_file(const std::string& source, const Labelled& points);

/// The FILE of FILE or FILE:NAME.
[[nodiscard]] Path label_file(const std::string& source);

/// One list after another, with equal names given equal numbers.
[[nodiscard]] NamedLabels join_labels(const std::vector<NamedLabels>& lists);

/// Whether labels are for all the points, as a truth is, or may list only some of them.
enum class Coverage { all, some };

/// Puts labels in the order of `points`, if they name those points. Refuses a name that has no
/// match, unless the rows pair up anyway.
void match_by_name(NamedLabels& labels, const std::vector<std::string>& points,
                   Coverage coverage = Coverage::all);

/// Says so if labels that name points were left in their own order.
void note_unmatched_names(const NamedLabels& labels, const std::vector<std::string>& points,
                          std::vector<std::string>& notes);

/// Completes the truth of n points x d features: reads it from the file `source` unless it was
/// `found` within the input, matches it to any names of `points`, and checks its size.
[[nodiscard]] NamedLabels complete_truth(std::optional<NamedLabels> found,
                                         const std::string& source, Index n, Index d,
                                         const std::vector<std::string>& points,
                                         std::optional<ImageShape> grid = {},
                                         Coverage coverage = Coverage::all);

/// Gives labels that were completed so their final numbers, with a note of any that look alike.
[[nodiscard]] KnownLabels number_known(const NamedLabels& labels, std::vector<std::string>& notes);

}  // namespace lnrsi::io
