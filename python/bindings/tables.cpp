// The way from DataFrames and arrays to the rules that files are read by.

#include <cmath>

#include "arrays.hpp"
#include "bind.hpp"
#include "call.hpp"
#include "io/columns/choice.hpp"
#include "io/labels.hpp"
#include "io/sentinels.hpp"

namespace lnrsi::python {
namespace {

using io::OfferedColumn;

/// The numbers that the words spell, or None if any is neither a number nor missing.
nb::object call_numbers_of_words(nb::handle words) {
  std::vector<double> numbers;
  for (const std::string& word : texts_from(words)) {
    std::optional<double> value = io::is_missing(word) ? NAN : io::parse_number(word);
    if (!value) value = io::parse_logical(word);
    if (!value) return nb::none();
    numbers.push_back(*value);
  }
  return to_array(std::move(numbers));
}

/// Point i has the label words[places[i]]. Gives the labels' numbers, their words, and notes.
nb::tuple call_number_known(nb::handle places, nb::handle words) {
  std::vector<std::string> notes;
  KnownLabels known = io::number_known({vector_from<int>(places), texts_from(words)}, notes);
  return nb::make_tuple(to_array(std::move(known.labels)), to_texts(known.words), to_texts(notes));
}

/// The values that a file of these points would have as missing.
std::vector<double> call_missing_codes(const AnyMatrix& points) {
  Dataset copy{view(points).copy<double>()};
  return io::mark_sentinels(copy);
}

/// From the tuples that _tables.py calls Offer.
std::vector<OfferedColumn> offers_from(const nb::list& columns) {
  std::vector<OfferedColumn> offers;
  for (const nb::handle column : columns) {
    const std::string name = texts_from(nb::make_tuple(column[1]))[0];
    offers.push_back({nb::cast<std::size_t>(column[0]), name, io::role_of(name),
                      OfferedColumn::Holds(nb::cast<int>(column[2])),
                      OfferedColumn::Request(nb::cast<int>(column[3])), std::ssize(offers)});
  }
  return offers;
}

/// The place of each column that a model expects and whether it holds words, and notes. The list is
/// empty if the columns are not settled so.
nb::tuple call_expected_columns(const nb::list& columns, nb::handle model) {
  std::vector<OfferedColumn> offers = offers_from(columns);
  std::vector<std::string> notes;
  io::expect_columns(offers, columns_from(model), notes);
  nb::list expected;
  for (const OfferedColumn& offer : offers) {
    if (offer.request != OfferedColumn::Request::expected) continue;
    expected.append(nb::make_tuple(offer.place, offer.holds == OfferedColumn::Holds::words));
  }
  return nb::make_tuple(expected, to_texts(notes));
}

/// Column i of the cells belongs to columns[i], and `words` has the words of those that hold any.
/// Gives each feature's index and the places of its words, then the categories and the notes.
nb::tuple call_choose_columns(const AnyMatrix& cells, const nb::list& columns,
                              const nb::dict& words, Index features) {
  std::vector<OfferedColumn> offers = offers_from(columns);
  for (const auto& [index, own] : words)
    offers.at(nb::cast<std::size_t>(index)).words = texts_from(own);
  io::ColumnChoice choice = io::choose_columns(
      view(cells), offers,
      {.takes_categories = features == 0, .for_command = false, .features = features});
  nb::list chosen;
  for (io::Feature& feature : choice.features) {
    const bool has_words = offers[feature.offer].holds == OfferedColumn::Holds::words;
    chosen.append(nb::make_tuple(feature.offer, has_words ? nb::cast(feature.places) : nb::none()));
  }
  return nb::make_tuple(chosen, to_text_lists(io::take_categories(choice)), to_texts(choice.notes));
}

}  // namespace

void bind_tables(nb::module_& module) {
  module.def("numbers_of_words", call_numbers_of_words);
  module.def("number_known", call_number_known);
  module.def("missing_codes", call_missing_codes);
  module.def("expected_columns", call_expected_columns);
  module.def("choose_columns", call_choose_columns);
}

}  // namespace lnrsi::python
