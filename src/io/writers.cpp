#include "io/writers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <csv.h>

#include "base/groups.hpp"
#include "base/text.hpp"
#include "io/arrays/formats.hpp"

namespace lnrsi::io {
namespace {

/// The shortest digits that read back as the same number, and then `after`.
template <typename Number>
void write_number(OutputFile& file, Number value, char after) {
  std::array<char, 40> digits;
  char* const last = digits.data() + digits.size() - 1;
  char* end = std::isnan(value) ? std::copy_n("NaN", 3, digits.data())
                                : std::to_chars(digits.data(), last, value).ptr;
  *end++ = after;
  file.write({digits.data(), end});
}

template <typename Scalar>
constexpr ElementType kStoredAs = {std::is_integral_v<Scalar> ? 'i' : 'f', sizeof(Scalar)};

template <typename Scalar>
std::string_view bytes_of(const Scalar* values, Index count) {
  return {reinterpret_cast<const char*>(values), count * sizeof(Scalar)};
}

template <typename Scalar>
void write_npy_as(OutputFile& file, const Points& points, const Shape& shape) {
  constexpr Index kValuesPerBlock = 1U << 18U;
  file.write(npy_header(shape, kStoredAs<Scalar>));
  const Index step = kValuesPerBlock / std::max<Index>(1, points.cols()) + 1;
  for (Index first = 0; first < points.rows(); first += step) {
    const auto block =
        points.middle_rows(first, std::min(step, points.rows() - first)).copy<Scalar>();
    file.write(bytes_of(block.data(), block.size()));
  }
}

/// A spreadsheet keeps a cell as text when an apostrophe comes before a formula's first sign. One
/// that divides lines at semicolons or tabs ignores our quotes, so those start a cell as well.
std::string spreadsheet_text(std::string_view name) {
  std::string safe;
  bool starts_cell = true;
  for (const char c : name) {
    if (starts_cell && std::string_view("=+-@").find(c) != std::string_view::npos) safe += '\'';
    safe += c;
    starts_cell = c == ';' || c == '\t' || c == '\n' || c == '\r' ||
                  (starts_cell && (static_cast<unsigned char>(c) <= ' ' || c == '"'));
  }
  if (safe.find_first_of(",;\"\t\n\r#%") == std::string::npos) return safe;
  std::string quoted(csv_write(nullptr, 0, safe.data(), safe.size()), '\0');
  csv_write(quoted.data(), quoted.size(), safe.data(), safe.size());
  return quoted;
}

}  // namespace

void write_labels(OutputFile& file, const Labels& labels) {
  for (const int label : labels) write_number(file, label, '\n');
}

void write_npy(OutputFile& file, const Points& points, Shape shape) {
  if (shape.empty()) shape = {points.rows(), points.cols()};
  points.is_float() ? write_npy_as<float>(file, points, shape)
                    : write_npy_as<double>(file, points, shape);
}

void write_csv(OutputFile& file, const Points& points) {
  for (Index row = 0; row < points.rows(); ++row) {
    for (Index col = 0; col < points.cols(); ++col) {
      write_number(file, points(row, col), col + 1 < points.cols() ? ',' : '\n');
    }
  }
}

void write_matrix_market(OutputFile& file, const Graph& graph) {
  file.write("%%MatrixMarket matrix coordinate real general\n");
  write_number(file, graph.rows(), ' ');
  write_number(file, graph.cols(), ' ');
  write_number(file, graph.nonZeros(), '\n');
  for (Index row = 0; row < graph.rows(); ++row) {
    for (Graph::InnerIterator entry(graph, row); entry; ++entry) {
      write_number(file, row + 1, ' ');
      write_number(file, entry.col() + 1, ' ');
      write_number(file, entry.value(), '\n');
    }
  }
}

void write_point_table(OutputFile& file, const std::vector<std::string>& names,
                       const Labels& labels, const VectorF& outlier_scores,
                       const VectorF& confidence) {
  const bool has_scores = outlier_scores.size() > 0;
  const bool has_confidence = confidence.size() > 0;
  file.write(text("name,label", has_scores ? ",outlier_score" : "",
                  has_confidence ? ",confidence" : "", "\n"));
  for (Index i = 0; i < std::ssize(labels); ++i) {
    file.write((names.empty() ? std::to_string(i + 1) : spreadsheet_text(names[i])) + ",");
    write_number(file, labels[i], has_scores || has_confidence ? ',' : '\n');
    if (has_scores) write_number(file, outlier_scores[i], has_confidence ? ',' : '\n');
    if (has_confidence) write_number(file, confidence[i], '\n');
  }
}

void write_levels(OutputFile& file, const std::vector<Labels>& levels) {
  const auto after = [&](const Labels& level) { return &level == &levels.back() ? '\n' : ','; };
  for (const Labels& level : levels) write_number(file, labels_in_use(level).size(), after(level));
  for (std::size_t i = 0; i < levels[0].size(); ++i) {
    for (const Labels& level : levels) write_number(file, level[i], after(level));
  }
}

void write_profile(OutputFile& file, const std::vector<Trait>& traits) {
  file.write("group,feature,effect,mean,others\n");
  for (const Trait& trait : traits) {
    file.write(text(trait.group, ",", spreadsheet_text(trait.feature), ","));
    write_number(file, static_cast<float>(trait.effect), ',');
    write_number(file, trait.mean, ',');
    write_number(file, trait.others, '\n');
  }
}

void write_bases(OutputFile& file, const Labels& groups, const std::vector<Matrix>& bases) {
  std::vector<std::pair<std::string, std::string>> arrays;
  arrays.reserve(bases.size());
  for (const Matrix& basis : bases) {
    arrays.emplace_back(text("group_", groups[arrays.size()]),
                        npy_bytes(basis.data(), {basis.rows(), basis.cols()}));
  }
  file.write(npz_archive(arrays));
}

template <typename Scalar>
std::string npy_bytes(const Scalar* values, const Shape& shape) {
  std::string bytes = npy_header(shape, kStoredAs<Scalar>);
  bytes += bytes_of(values, static_cast<Index>(element_count(shape)));
  return bytes;
}

template std::string npy_bytes(const int*, const Shape&);
template std::string npy_bytes(const float*, const Shape&);
template std::string npy_bytes(const double*, const Shape&);

}  // namespace lnrsi::io
