#include "io/arrays/array.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/text.hpp"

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

void convert_elements(const char* bytes, Index count, ElementType type, float* out) {
  const bool is_signed = type.kind == 'i';
  if (type.kind == 'f') return convert_from<Eigen::half>(bytes, count, out);
  if (type.bytes == 1 && is_signed) return convert_from<std::int8_t>(bytes, count, out);
  if (type.bytes == 1) return convert_from<std::uint8_t>(bytes, count, out);
  if (is_signed) return convert_from<std::int16_t>(bytes, count, out);
  convert_from<std::uint16_t>(bytes, count, out);
}

void convert_elements(const char* bytes, Index count, ElementType type, double* out) {
  const bool is_signed = type.kind == 'i';
  if (type.kind == 'f') return convert_from<long double>(bytes, count, out);
  if (type.bytes == 4 && is_signed) return convert_from<std::int32_t>(bytes, count, out);
  if (type.bytes == 4) return convert_from<std::uint32_t>(bytes, count, out);
  if (is_signed) return convert_from<std::int64_t>(bytes, count, out);
  convert_from<std::uint64_t>(bytes, count, out);
}

template <typename Scalar>
void fill_elements(Source& source, ElementType type, Scalar* out, Index total) {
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

[[noreturn, gnu::noinline]] void refuse_entry(const Shape& shape, double row, double col) {
  throw InputError(text("the entry at row ", row + 1, ", column ", col + 1,
                        " (counted from 1) is not in a matrix of ", describe_shape(shape)));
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

Array allocate_sparse(Index rows, Index cols, double count) {
  constexpr int kLimit = std::numeric_limits<int>::max();
  if (std::min(rows, cols) < 0 || std::max(rows, cols) >= kLimit || count >= kLimit) {
    throw InputError(text("a sparse matrix of ", rows, " x ", cols, " with ", count,
                          " entries is outside the limit of 0 to ", kLimit - 1, " for each"));
  }
  require_memory(count * sizeof(SparseEntry), text(count, " sparse entries"));
  Array array{.kind = Array::Kind::sparse, .shape = {rows, cols}};
  array.entries.reserve(static_cast<std::size_t>(count));
  advise_huge_pages(array.entries.data(), array.entries.capacity() * sizeof(SparseEntry));
  return array;
}

SparseEntry entry_within(const Shape& shape, double row, double col, double value) {
  const auto within = [](double i, Index size) {
    return i >= 0 && i < static_cast<double>(size) && i == static_cast<int>(i);
  };
  if (!within(row, shape[0]) || !within(col, shape[1])) refuse_entry(shape, row, col);
  return {static_cast<int>(row), static_cast<int>(col), value};
}

Array read_elements(Source& source, const Shape& shape, ElementType type) {
  source.require(element_count(shape) * type.bytes);
  Array array = allocate_array(shape, type.fits_float());
  std::visit([&](auto& values) { fill_elements(source, type, values.data(), values.size()); },
             array.values);
  return array;
}

Array to_dense(Array array) {
  if (array.kind == Array::Kind::words) throw InputError("the array holds text, not numbers");
  if (array.kind == Array::Kind::dense) return array;
  Array dense = allocate_array(array.shape, false);
  double* const values = std::get<Matrix>(dense.values).setZero().data();
  for (const auto& entry : array.entries) {
    values[entry.row() * array.shape[1] + entry.col()] += entry.value();
  }
  return dense;
}

void make_row_major(Array& array) {
  if (array.column_major && long_axes(array.shape) > 1 && element_count(array.shape) > 0) {
    constexpr Index kRowsPerTile = 32;
    const bool is_float = std::holds_alternative<MatrixF>(array.values);
    require_memory(2 * element_count(array.shape) * (is_float ? sizeof(float) : sizeof(double)),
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
  return std::visit(
      [](const auto& values) {
        Vector numbers(values.size());
        std::copy_n(values.data(), values.size(), numbers.data());
        return numbers;
      },
      array.values);
}

}  // namespace lnrsi::io
