#include "io/arrays/array.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::io {
namespace {

constexpr Index kElementsPerBlock = 1U << 15U;

template <typename Stored, typename Scalar>
void convert_from(const char* bytes, Index count, Scalar* out) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    Stored value;
    std::memcpy(static_cast<void*>(&value), bytes + i * sizeof(Stored), sizeof(Stored));
    out[i] = static_cast<Scalar>(value);
  }
}

template <typename Scalar>
void convert_elements(const char* bytes, Index count, ElementType type, Scalar* out) {
  if (type.kind == 'f') {
    if (type.bytes == 2) return convert_from<Eigen::half>(bytes, count, out);
    if (type.bytes == 4) return convert_from<float>(bytes, count, out);
    return convert_from<long double>(bytes, count, out);
  }
  const auto as = [&]<typename Signed>(Signed) {
    type.kind == 'i' ? convert_from<Signed>(bytes, count, out)
                     : convert_from<std::make_unsigned_t<Signed>>(bytes, count, out);
  };
  if (type.bytes == 1) return as(std::int8_t{});
  if (type.bytes == 2) return as(std::int16_t{});
  type.bytes == 4 ? as(std::int32_t{}) : as(std::int64_t{});
}

void spell_long_integer(const char* bytes, ElementType type, Index place, Array& array) {
  const double count = element_count(array.shape);
  if (array.words.empty()) require_memory(2 * count * sizeof(std::string), "the long integers");
  array.words.resize(static_cast<std::size_t>(count));
  std::int64_t value = 0;
  std::memcpy(&value, bytes, sizeof(value));
  array.words[place] =
      type.kind == 'i' ? std::to_string(value) : std::to_string(static_cast<std::uint64_t>(value));
}

template <typename Scalar>
void fill_elements(Source& source, ElementType type, Scalar* out, Index total, Array& array) {
  const bool may_be_long = type.kind != 'f' && type.bytes == 8 && long_axes(array.shape) <= 1;
  const bool in_place = type.kind == 'f' && type.bytes == sizeof(Scalar);
  std::string block(in_place ? 0 : std::min(total, kElementsPerBlock) * type.bytes, '\0');
  for (Index first = 0; first < total; first += kElementsPerBlock) {
    const Index count = std::min(kElementsPerBlock, total - first);
    char* const bytes = in_place ? reinterpret_cast<char*>(out + first) : block.data();
    source.read(bytes, count * type.bytes);
    for (Index i = 0; type.swapped && i < count; ++i) {
      std::reverse(bytes + i * type.bytes, bytes + (i + 1) * type.bytes);
    }
    if (!in_place) convert_elements(bytes, count, type, out + first);
    for (Index i = 0; may_be_long && i < count; ++i) {
      if (std::abs(out[first + i]) < kLongInteger) continue;
      spell_long_integer(bytes + i * type.bytes, type, first + i, array);
    }
  }
}

/// Where each element of a row-major walk over the later axes lies in column-major storage.
std::vector<Index> column_major_offsets(const Shape& shape) {
  std::vector<Index> offsets = {0};
  Index stride = shape[0];
  for (std::size_t axis = 1; axis < shape.size(); stride *= shape[axis++]) {
    std::vector<Index> longer;
    longer.reserve(offsets.size() * shape[axis]);
    for (const Index offset : offsets) {
      for (Index i = 0; i < shape[axis]; ++i) longer.push_back(offset + i * stride);
    }
    offsets = std::move(longer);
  }
  return offsets;
}

}  // namespace

bool ElementType::is_supported() const {
  if (kind == 'f') return bytes == 2 || bytes == 4 || bytes == 8 || bytes == sizeof(long double);
  return (kind == 'i' || kind == 'u') && (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8);
}

double element_count(const Shape& shape) {
  if (std::ranges::count(shape, 0) > 0) return 0;
  double count = 1;
  for (const Index size : shape) count *= static_cast<double>(size);
  return count;
}

std::string describe_shape(const Shape& shape) {
  std::string description;
  for (const Index size : shape) description += text(description.empty() ? "" : " x ", size);
  return shape.empty() ? "a scalar" : description;
}

int long_axes(const Shape& shape) {
  return static_cast<int>(std::ranges::count_if(shape, [](Index size) { return size > 1; }));
}

Array allocate_array(const Shape& shape, bool as_float) {
  if (std::ranges::any_of(shape, [](Index size) { return size < 0; })) {
    throw InputError(text("the header is damaged: it gives the size ", describe_shape(shape)));
  }
  const double count = element_count(shape);
  require_memory(count * (as_float ? sizeof(float) : sizeof(double)),
                 text("an array of ", describe_shape(shape)));
  Array array{.shape = shape};
  if (as_float) {
    array.values = on_huge_pages<MatrixF>(1, static_cast<Index>(count));
  } else {
    array.values = on_huge_pages<Matrix>(1, static_cast<Index>(count));
  }
  return array;
}

Array array_of_words(std::vector<std::string> words) {
  return {.kind = Array::Kind::words, .shape = {std::ssize(words)}, .words = std::move(words)};
}

Array read_elements(Source& source, const Shape& shape, ElementType type, bool allows_float) {
  source.require(element_count(shape) * type.bytes);
  Array array = allocate_array(shape, allows_float && type.fits_float());
  std::visit([&](auto& all) { fill_elements(source, type, all.data(), all.size(), array); },
             array.values);
  return array;
}

Index mark_missing(Values& values, const std::vector<double>& missing) {
  Index marked = 0;
  const auto mark = [&]<typename Scalar>(RowMatrix<Scalar>& all) {
    for (const double value : missing) {
      const auto stored = static_cast<Scalar>(value);
      for (Scalar& cell : std::span(all.data(), all.size())) {
        marked += cell == stored;
        cell = cell == stored ? NAN : cell;
      }
    }
  };
  std::visit(mark, values);
  return marked;
}

Array to_dense(Array array) {
  if (array.kind == Array::Kind::words) throw InputError("the array holds text, not numbers");
  if (array.kind == Array::Kind::dense) return array;
  Array dense = allocate_array(array.shape, false);
  double* const sums = std::get<Matrix>(dense.values).setZero().data();
  const Index width = array.shape[1];
  const auto add = [&](const auto& values) {
    for (Index entry = 0, line = 0; entry < values.size(); ++entry) {
      if (!array.is_compressed) line = array.outer[entry];
      while (array.is_compressed && array.outer[line + 1] <= entry) ++line;
      const Index within = array.inner[entry];
      sums[array.column_major ? within * width + line : line * width + within] += values(entry);
    }
  };
  std::visit(add, array.values);
  return dense;
}

void make_row_major(Array& array) {
  if (array.column_major && long_axes(array.shape) > 1 && element_count(array.shape) > 0) {
    constexpr Index kRowsPerTile = 32;
    const bool is_float = std::holds_alternative<MatrixF>(array.values);
    require_memory(element_count(array.shape) * ((is_float ? sizeof(float) : sizeof(double)) +
                                                 sizeof(Index) / double(array.shape[0])),
                   "reordering the array");
    const std::vector<Index> offsets = column_major_offsets(array.shape);
    const auto width = static_cast<Index>(offsets.size());
    const auto reorder = [&]<typename Stored>(Stored& values) {
      Stored ordered(1, values.size());
      parallel_blocks(array.shape[0], kRowsPerTile, [&](Index first, Index count) {
        for (Index j = 0; j < width; ++j) {
          for (Index i = first; i < first + count; ++i) {
            ordered(i * width + j) = values(offsets[j] + i);
          }
        }
      });
      values.swap(ordered);
    };
    std::visit(reorder, array.values);
  }
  array.column_major = false;
}

Vector to_doubles(Array array) {
  array = to_dense(std::move(array));
  make_row_major(array);
  require_memory(element_count(array.shape) * sizeof(double), "converting the array");
  return std::visit(
      [](const auto& values) {
        Vector numbers(values.size());
        std::copy_n(values.data(), values.size(), numbers.data());
        return numbers;
      },
      array.values);
}

std::vector<std::string> to_words(Array array) {
  std::vector<std::string> words = std::move(array.words);
  if (array.kind == Array::Kind::words) return words;
  require_memory(element_count(array.shape) * sizeof(std::string), "spelling the array");
  const Vector numbers = to_doubles(std::move(array));
  words.resize(numbers.size());
  for (Index i = 0; i < numbers.size(); ++i) {
    if (words[i].empty() && !std::isnan(numbers[i])) words[i] = spell_number(numbers[i]);
  }
  return words;
}

}  // namespace lnrsi::io
