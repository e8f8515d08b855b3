#include "io/columns/choice.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"
#include "io/columns/dates.hpp"
#include "io/tables/layout.hpp"

namespace lnrsi::io {
namespace {

using Holds = OfferedColumn::Holds;
using Request = OfferedColumn::Request;

/// In fewer rows, a measurement may count by chance.
constexpr Index kRowsOfACounter = 5;

enum class Verdict { number, category, spare_category, counter, date, names, labels, text, empty };

std::string describe(const OfferedColumn& offer) {
  return describe_column(offer.place, offer.name);
}

bool counts_rows(const Points& cells, Index slot) {
  if (cells.rows() < kRowsOfACounter || (cells(0, slot) != 0 && cells(0, slot) != 1)) return false;
  for (Index row = 1; row < cells.rows(); ++row) {
    if (cells(row, slot) != cells(row - 1, slot) + 1) return false;
  }
  return true;
}

/// Whether a column holds a few whole numbers, many times each, beside one of fractions.
bool looks_like_labels(const Points& cells, Index slot, Index beside) {
  constexpr Index kRowsPerLabel = 5;
  constexpr Index kMostLabels = 100;
  std::set<double> labels;
  bool has_fraction = false;
  for (Index row = 0; row < cells.rows(); ++row) {
    const double value = cells(row, slot);
    if (value != std::floor(value)) return false;
    labels.insert(value);
    if (std::ssize(labels) > std::min(kMostLabels, cells.rows() / kRowsPerLabel)) return false;
    has_fraction |= cells(row, beside) > std::floor(cells(row, beside));
  }
  return has_fraction && labels.size() > 1;
}

void sort_categories(const OfferedColumn& offer, const ColumnRules& rules, Feature& feature) {
  std::vector<std::string> spelled;
  spelled.reserve(offer.words.size());
  for (const std::string& word : offer.words) {
    // Among words, "none" is more often an answer than the lack of one.
    const bool is_absent = (is_missing(word) && lower_case(word) != "none") ||
                           (!is_missing(word) && std::ranges::count(rules.missing, word) > 0);
    spelled.push_back(is_absent ? "" : normal_word(word, rules.style));
  }
  std::vector<std::string>& sorted = feature.categories = spelled;
  std::erase(sorted, "");
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  for (const std::string& word : spelled) {
    const auto place = static_cast<double>(std::ranges::lower_bound(sorted, word) - sorted.begin());
    feature.places.push_back(word.empty() ? NAN : place);
  }
}

class Chooser {
 public:
  Chooser(const Points& cells, const std::vector<OfferedColumn>& offers, const ColumnRules& rules)
      : cells_(cells), offers_(offers), rules_(rules), features_(offers.size()) {
    for (std::size_t i = 0; i < offers.size(); ++i) {
      check_interrupt();
      features_[i].offer = i;
      if (offers[i].holds == Holds::words) sort_categories(offers[i], rules, features_[i]);
      verdicts_.push_back(judge(offers[i], features_[i]));
    }
    if (rules.features > 0 && count(Verdict::number) > rules.features) leave_out_logical();
    if (rules.leaves_out_dates && count(Verdict::number) != rules.features) leave_out_dates();
    if (usable() == 0) {
      std::ranges::replace(verdicts_, Verdict::counter, Verdict::number);
    }
    if (count(Verdict::spare_category) + count(Verdict::category) > count(Verdict::number)) {
      std::ranges::replace(verdicts_, Verdict::spare_category, Verdict::category);
    }
  }

  ColumnChoice take() {
    const std::string left_out = describe_left_out();
    std::vector<std::size_t> kept;
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      if (verdicts_[i] == Verdict::number || verdicts_[i] == Verdict::category) kept.push_back(i);
    }
    if (kept.empty()) {
      throw InputError("the table has no column of measurements" +
                       (left_out.empty() ? "" : "; left out: " + left_out));
    }
    if (!left_out.empty()) {
      notes_.push_back(text("left out ", left_out, "; ", option(), " chooses the features"));
    }
    // Where a model chose the columns this is no news, and Python would warn of it at each call.
    const bool by_model = offers_[kept[0]].request == OfferedColumn::Request::expected;
    if (count(Verdict::category) > 0 && !by_model)
      notes_.push_back("used as categories: " + list(Verdict::category));
    doubt_spellings(kept);
    if (count(Verdict::spare_category) > 0) {
      notes_.push_back(text("left out the categories in ", list(Verdict::spare_category),
                            ", since one may be the label; to use them, ",
                            rules_.for_command ? "give --columns " + ranges_with_categories()
                                               : "name the features in columns="));
    }
    if (kept.size() > 1) {
      doubt_labels(kept[0], kept[1]);
      doubt_labels(kept.back(), kept.end()[-2]);
    }
    ColumnChoice choice{.notes = std::move(notes_)};
    for (const std::size_t i : kept) choice.features.push_back(std::move(features_[i]));
    return choice;
  }

 private:
  [[nodiscard]] Index count(Verdict verdict) const {
    return std::ranges::count(verdicts_, verdict);
  }
  [[nodiscard]] Index usable() const {
    return count(Verdict::number) + count(Verdict::category) + count(Verdict::spare_category);
  }
  [[nodiscard]] const char* option() const { return rules_.for_command ? "--columns" : "columns="; }

  [[nodiscard]] Verdict judge(const OfferedColumn& offer, const Feature& feature) const {
    const bool is_asked_for = offer.request >= Request::named;
    if (!is_asked_for && offer.role != Role::none) {
      return offer.role == Role::id ? Verdict::names : Verdict::labels;
    }
    if (offer.holds == Holds::numbers) {
      return !is_asked_for && counts_rows(cells_, offer.slot) ? Verdict::counter : Verdict::number;
    }
    if (offer.holds == Holds::words) return judge_words(offer, feature);
    if (is_asked_for) {
      throw InputError(describe(offer) +
                       " holds neither numbers nor words, so it cannot be a feature");
    }
    return offer.holds == Holds::text    ? Verdict::text
           : offer.holds == Holds::dates ? Verdict::date
                                         : Verdict::empty;
  }

  [[nodiscard]] Verdict judge_words(const OfferedColumn& offer, const Feature& feature) const {
    if (offer.request == Request::expected) return Verdict::category;
    const std::vector<std::string>& words = feature.categories;
    std::size_t filled = 0;
    for (Index row = 0; row < cells_.rows(); ++row) {
      const double cell = cells_(row, offer.slot);
      filled += cell >= 0 && !std::isnan(feature.places[static_cast<std::size_t>(cell)]);
    }
    const bool repeats = 2 * words.size() <= filled;
    const bool are_few = words.size() <= kMostCategories;
    if (offer.request == Request::named && (repeats || are_few)) return Verdict::category;
    const auto is_number = [](const std::string& word) { return parse_number(word).has_value(); };
    const auto stray = std::ranges::find_if_not(words, is_number);
    if (!repeats && stray != words.end() &&
        2 * std::ranges::count_if(words, is_number) > std::ssize(words)) {
      throw InputError(text(describe(offer), ": ", cited(*stray),
                            " stands among numbers; correct it, or leave the column out"));
    }
    if (offer.request == Request::named) {
      throw InputError(text(describe(offer), " has ", words.size(), " different words in ", filled,
                            " cells, which is too many for a category; leave it out"));
    }
    if (words.empty()) return Verdict::empty;
    if (!rules_.takes_categories || !repeats) return Verdict::text;
    if (offer.request == Request::declared) return Verdict::category;
    if (std::ranges::all_of(words, is_written_date)) return Verdict::date;
    return are_few && words.size() > 1 ? Verdict::spare_category : Verdict::text;
  }

  /// If that leaves the model's number of features, as it does for a model of format version 1.
  void leave_out_logical() {
    const auto is_logical = [](const OfferedColumn& offer) {
      return offer.is_logical && offer.role == Role::none && offer.request == Request::none;
    };
    if (count(Verdict::number) - std::ranges::count_if(offers_, is_logical) != rules_.features)
      return;
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      if (is_logical(offers_[i])) verdicts_[i] = Verdict::text;
    }
  }

  /// Where most columns look like dates, they are measurements of that size.
  void leave_out_dates() {
    std::map<DateLikeness, std::vector<std::size_t>> found;
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      if (verdicts_[i] != Verdict::number || offers_[i].request >= Request::named) continue;
      found[date_likeness(offers_[i].name, cells_, offers_[i].slot)].push_back(i);
    }
    const auto leave_out = [&](DateLikeness likeness) {
      for (const std::size_t i : found[likeness]) verdicts_[i] = Verdict::date;
    };
    if (std::ssize(found[DateLikeness::stated]) < usable()) leave_out(DateLikeness::stated);
    const std::vector<std::size_t>& doubts = found[DateLikeness::possible];
    if (2 * (std::ssize(found[DateLikeness::likely]) + std::ssize(doubts)) > usable()) return;
    leave_out(DateLikeness::likely);
    for (const std::size_t i : doubts) doubt(i, "could be a spreadsheet's dates");
  }

  void doubt(std::size_t i, std::string_view what) {
    const OfferedColumn& offer = offers_[i];
    notes_.push_back(text(describe(offer), " is used as a feature, but ", what, "; if so, ",
                          rules_.for_command ? text("add --ignore ", offer.place + 1) : "drop it"));
  }

  void doubt_spellings(const std::vector<std::size_t>& kept) {
    std::vector<std::string> pairs;
    for (const std::size_t i : kept) {
      for (const std::string& pair : look_alikes(features_[i].categories)) {
        pairs.push_back(pair + " in " + describe(offers_[i]));
      }
    }
    if (!pairs.empty()) notes_.push_back("these count as different categories: " + listed(pairs));
  }

  /// Points out a first or last feature that may be labels under no known heading.
  void doubt_labels(std::size_t outer, std::size_t inner) {
    if (verdicts_[outer] != Verdict::number || offers_[outer].request != Request::none ||
        !looks_like_labels(cells_, offers_[outer].slot, offers_[inner].slot)) {
      return;
    }
    doubt(outer, "looks like labels");
    if (rules_.for_command) notes_.back() += text(" or --truth ", offers_[outer].place + 1);
  }

  [[nodiscard]] std::string list(Verdict verdict) const {
    std::vector<std::string> items;
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      if (verdicts_[i] == verdict) items.push_back(describe(offers_[i]));
    }
    return listed(items);
  }

  [[nodiscard]] std::string describe_left_out() const {
    const std::unordered_map<Verdict, const char*> reasons{
        {Verdict::counter, "a row counter"}, {Verdict::date, "dates"}, {Verdict::names, "names"},
        {Verdict::labels, "labels"},         {Verdict::text, "text"},  {Verdict::empty, "empty"}};
    std::vector<std::string> items;
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      const auto reason = reasons.find(verdicts_[i]);
      if (reason == reasons.end() || (verdicts_[i] == Verdict::empty && offers_[i].name.empty()))
        continue;
      items.push_back(text(describe(offers_[i]), " as ", reason->second));
    }
    return listed(items);
  }

  /// Such as "2-5,7".
  [[nodiscard]] std::string ranges_with_categories() const {
    std::vector<std::pair<std::size_t, std::size_t>> ranges;
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      if (verdicts_[i] > Verdict::spare_category) continue;
      const std::size_t number = offers_[i].place + 1;
      if (ranges.empty() || ranges.back().second + 1 != number) ranges.emplace_back(number, number);
      ranges.back().second = number;
    }
    std::string spelled;
    for (const auto& [first, last] : ranges) {
      spelled += text(spelled.empty() ? "" : ",", first, last > first ? text("-", last) : "");
    }
    return spelled;
  }

  const Points& cells_;
  const std::vector<OfferedColumn>& offers_;
  const ColumnRules& rules_;
  std::vector<Feature> features_;
  std::vector<Verdict> verdicts_;
  std::vector<std::string> notes_;
};

}  // namespace

ColumnChoice choose_columns(const Points& cells, const std::vector<OfferedColumn>& offers,
                            const ColumnRules& rules) {
  return Chooser(cells, offers, rules).take();
}

std::vector<std::vector<std::string>> take_categories(ColumnChoice& choice) {
  std::vector<std::vector<std::string>> categories;
  for (std::size_t i = 0; i < choice.features.size(); ++i) {
    if (choice.features[i].categories.empty()) continue;
    categories.resize(choice.features.size());
    categories[i] = std::move(choice.features[i].categories);
  }
  return categories;
}

void expect_columns(std::vector<OfferedColumn>& offers, const Columns& model,
                    std::vector<std::string>& notes) {
  const auto expect = [&](OfferedColumn& offer, std::size_t feature) {
    const bool has_words = feature < model.categories.size() && !model.categories[feature].empty();
    offer.holds = has_words ? Holds::words : Holds::numbers;
    offer.request = Request::expected;
  };
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t i = 0; i < model.names.size(); ++i) places.emplace(model.names[i], i);
  const auto is_expected = [&](const OfferedColumn& offer) { return places.contains(offer.name); };
  if (places.size() < model.names.size() || places.contains("") ||
      std::ranges::none_of(offers, is_expected)) {
    if (offers.size() != model.categories.size()) return;
    for (std::size_t i = 0; i < offers.size(); ++i) expect(offers[i], i);
    return;
  }
  std::vector<std::string> extra;
  for (OfferedColumn& offer : offers) {
    if (is_expected(offer)) {
      expect(offer, places[offer.name]);
    } else if (offer.holds != Holds::nothing || !offer.name.empty()) {
      extra.push_back(describe(offer));
    }
  }
  std::erase_if(offers, std::not_fn(is_expected));
  if (!extra.empty()) notes.push_back("left out " + listed(extra) + ", as not among the features");
}

}  // namespace lnrsi::io
