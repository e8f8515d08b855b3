#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/arrays/array.hpp"
#include "io/tables/table.hpp"
#include "lnrsi/io.hpp"

namespace lnrsi::io {

/// The labels in a vector of numbers or words.
[[nodiscard]] NamedLabels labels_of_array(Array array);
/// The labels in a column that was parsed as words.
[[nodiscard]] NamedLabels labels_of_column(const Layout& layout, const Table& table,
                                           std::size_t column);
/// The labels in the normalised text of a table. `name` may be empty.
[[nodiscard]] NamedLabels labels_of_text(std::string_view content, const std::string& name,
                                         std::optional<Index> expected);

/// The FILE of FILE or FILE:NAME.
[[nodiscard]] Path label_file(const std::string& source);

/// Puts labels in the order of `points`, if they name those same points once each.
void match_by_name(NamedLabels& truth, const std::vector<std::string>& points);

/// One list after another, with equal names given equal numbers.
[[nodiscard]] NamedLabels join_labels(const std::vector<NamedLabels>& lists);

/// Completes the truth of n points x d features: reads it from the file `source` unless it was
/// `found` within the input, checks its length, and matches it to any names of `points`.
[[nodiscard]] NamedLabels complete_truth(std::optional<NamedLabels> found,
                                         const std::string& source, Index n, Index d,
                                         const std::vector<std::string>& points);

}  // namespace lnrsi::io
