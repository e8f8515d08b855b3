#include "io/arrays/sparse.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <numeric>
#include <span>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi::io {
namespace {

constexpr Index kEntriesPerTask = 1U << 16U;
constexpr int kSparseLimit = std::numeric_limits<int>::max();

[[noreturn]] void refuse_indices() { throw InputError("the sparse matrix is damaged (indices)"); }

void check_entry_count(double count) {
  if (count < kSparseLimit) return;
  throw InputError(text("the matrix has ", count, " entries, but the limit is ", kSparseLimit - 1));
}

void check_within(const Indices& indices, Index size) {
  if (indices.size() > 0 && (indices.minCoeff() < 0 || indices.maxCoeff() >= size)) {
    refuse_indices();
  }
}

Index value_count(const Values& values) {
  return std::visit([](const auto& all) { return all.size(); }, values);
}

Array dense_in_row_order(Array array) {
  array = to_dense(std::move(array));
  make_row_major(array);
  return array;
}

Array listed_array(const Shape& shape, Indices rows, Indices cols, Array values) {
  Array sparse{
      Array::Kind::sparse, shape,          false, dense_in_row_order(std::move(values)).values,
      std::move(cols),     std::move(rows)};
  const Index count = value_count(sparse.values);
  if (sparse.inner.size() != count || sparse.outer.size() != count) refuse_indices();
  check_within(sparse.outer, shape[0]);
  check_within(sparse.inner, shape[1]);
  return sparse;
}

/// Compressed rows whose entries are blocks: `blocks` is entries x rows x columns.
Array array_of_blocks(const Shape& shape, Indices starts, Indices inner, Array blocks) {
  const Shape size = blocks.shape;
  if (size.size() != 3 || size[1] < 1 || size[2] < 1) refuse_indices();
  const Vector values = to_doubles(std::move(blocks));
  const Array outline =
      compressed_array({shape[0] / size[1], shape[1] / size[2]}, false, std::move(starts),
                       std::move(inner), allocate_array({size[0]}, true));
  EntryList entries(shape, static_cast<double>(values.size()));
  const Index area = size[1] * size[2];
  for (Index line = 0; line < outline.shape[0]; ++line) {
    for (Index i = outline.outer[line] * area; i < outline.outer[line + 1] * area; ++i) {
      if (values[i] == 0) continue;
      entries.add(line * size[1] + i % area / size[2],
                  outline.inner[i / area] * size[2] + i % size[2], values[i]);
    }
  }
  return entries.take();
}

/// Row k of `diagonals` holds, by column, the diagonal that lies offsets[k] to the right.
Array array_of_diagonals(const Shape& shape, const Vector& offsets, Array diagonals) {
  const Shape size = diagonals.shape;
  if (size.size() != 2 || size[0] != offsets.size() ||
      !(offsets.array().abs() < kSparseLimit).all()) {
    refuse_indices();
  }
  const Vector values = to_doubles(std::move(diagonals));
  EntryList entries(shape, static_cast<double>(values.size()));
  for (Index i = 0; i < values.size(); ++i) {
    const Index col = i % size[1];
    const Index row = col - static_cast<Index>(offsets[i / size[1]]);
    if (values[i] != 0 && row >= 0 && row < shape[0] && col < shape[1]) {
      entries.add(row, col, values[i]);
    }
  }
  return entries.take();
}

/// Each part is released once it has been copied, so that the matrix is never held twice.
void move_compressed_lines(Array& sparse, SparseRows& lines) {
  const auto move = [](auto& from, auto* to) {
    parallel_blocks(from.size(), kEntriesPerTask, [&](Index first, Index count) {
      std::copy_n(from.data() + first, count, to + first);
    });
    from = std::decay_t<decltype(from)>();
  };
  move(sparse.outer, lines.outerIndexPtr());
  std::visit([&](auto& values) { move(values, lines.valuePtr()); }, sparse.values);
  move(sparse.inner, lines.innerIndexPtr());
}

void deal_listed_entries(const Array& sparse, SparseRows& lines) {
  int* const starts = lines.outerIndexPtr();
  for (const int line : sparse.outer) ++starts[line + 1];
  std::partial_sum(starts, starts + lines.rows() + 1, starts);
  std::vector<int> next(starts, starts + lines.rows());
  const auto deal = [&](const auto& values) {
    for (Index entry = 0; entry < values.size(); ++entry) {
      const int at = next[sparse.outer[entry]]++;
      lines.innerIndexPtr()[at] = sparse.inner[entry];
      lines.valuePtr()[at] = static_cast<float>(values(entry));
    }
  };
  std::visit(deal, sparse.values);
}

/// Sorts each row. The entries of one place are summed into the first, and the others dropped.
void make_canonical(SparseRows& lines) {
  constexpr int kDropped = -1;
  const int* const starts = lines.outerIndexPtr();
  std::atomic<bool> has_repeats = false;
  parallel_blocks(lines.rows(), kGraphBlock, [&](Index first, Index count) {
    std::vector<std::pair<int, float>> sorted;
    for (Index row = first; row < first + count; ++row) {
      const std::span columns(lines.innerIndexPtr() + starts[row], starts[row + 1] - starts[row]);
      float* const values = lines.valuePtr() + starts[row];
      if (std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end()) continue;
      sorted.clear();
      for (std::size_t e = 0; e < columns.size(); ++e) sorted.emplace_back(columns[e], values[e]);
      std::ranges::stable_sort(sorted, {}, &std::pair<int, float>::first);
      for (std::size_t e = 0, kept = 0; e < columns.size(); ++e) {
        std::tie(columns[e], values[e]) = sorted[e];
        if (e == 0 || columns[e] != columns[kept]) {
          kept = e;
          continue;
        }
        values[kept] += values[e];
        columns[e] = kDropped;
        has_repeats = true;
      }
    }
  });
  if (has_repeats) lines.prune([](Index, Index column, float) { return column != kDropped; });
}

}  // namespace

Shape sparse_shape(const Vector& sizes) {
  if (sizes.size() != 2) {
    throw InputError(text("a sparse array must have 2 axes, but this one has ", sizes.size()));
  }
  if (!(sizes.array() >= 0 && sizes.array() < kSparseLimit).all()) {
    throw InputError(text("a sparse matrix of ", sizes[0], " x ", sizes[1],
                          " is outside the limit of 0 to ", kSparseLimit - 1, " for each side"));
  }
  return {static_cast<Index>(sizes[0]), static_cast<Index>(sizes[1])};
}

Indices to_indices(Array array) {
  const auto convert = [](const auto& values) {
    require_memory(double(values.size()) * sizeof(int), "the sparse matrix");
    auto indices = on_huge_pages<Indices>(values.size());
    parallel_each(values.size(), kEntriesPerTask, [&](Index i) {
      const double value = values(i);
      const int whole = value >= 0 && value < kSparseLimit ? static_cast<int>(value) : -1;
      indices[i] = whole == value ? whole : -1;
    });
    return indices;
  };
  return std::visit(convert, dense_in_row_order(std::move(array)).values);
}

Array compressed_array(const Shape& shape, bool by_columns, Indices starts, Indices inner,
                       Array values) {
  Array sparse{Array::Kind::sparse,
               shape,
               by_columns,
               dense_in_row_order(std::move(values)).values,
               std::move(inner),
               std::move(starts),
               true};
  const Indices& outer = sparse.outer;
  const Index lines = shape[by_columns];
  if (outer.size() != lines + 1 || outer[0] != 0 || !std::is_sorted(outer.begin(), outer.end()) ||
      outer[lines] > std::min(sparse.inner.size(), value_count(sparse.values))) {
    refuse_indices();
  }
  sparse.inner.conservativeResize(outer[lines]);
  const auto trim = [&](auto& all) {
    all.resize(all.size(), 1);
    all.conservativeResize(outer[lines], 1);
  };
  std::visit(trim, sparse.values);
  check_within(sparse.inner, shape[!by_columns]);
  return sparse;
}

EntryList::EntryList(const Shape& shape, double most_entries) {
  check_entry_count(most_entries);
  require_memory(most_entries * (sizeof(double) + 2 * sizeof(int)),
                 text(most_entries, " sparse entries"));
  const auto room = static_cast<Index>(most_entries);
  array_ = {Array::Kind::sparse,
            shape,
            false,
            on_huge_pages<Matrix>(room, 1),
            on_huge_pages<Indices>(room),
            on_huge_pages<Indices>(room)};
}

void EntryList::add(Index row, Index col, double value) {
  if (row < 0 || col < 0 || row >= array_.shape[0] || col >= array_.shape[1]) refuse_indices();
  array_.outer[count_] = static_cast<int>(row);
  array_.inner[count_] = static_cast<int>(col);
  std::get<Matrix>(array_.values)(count_++) = value;
}

Array EntryList::take() {
  array_.outer.conservativeResize(count_);
  array_.inner.conservativeResize(count_);
  std::get<Matrix>(array_.values).conservativeResize(count_, 1);
  return std::move(array_);
}

bool holds_sparse_parts(const SparseParts& parts) {
  const auto& has = parts.has;
  return has("data") && ((has("indices") && has("indptr")) || (has("row") && has("col")) ||
                         (has("format") && (has("coords") || has("offsets"))));
}

Array read_sparse_parts(const SparseParts& parts, const Shape& shape, std::string_view format) {
  const bool is_compressed = parts.has("indices") && parts.has("indptr");
  const bool is_listed = parts.has("row") && parts.has("col");
  if (!is_compressed && !is_listed) {
    if (parts.has("offsets")) {
      return array_of_diagonals(shape, to_doubles(parts.read("offsets")), parts.read("data"));
    }
    const Indices both = to_indices(parts.read("coords"));
    const Index count = both.size() / 2;
    return listed_array(shape, both.head(count), both.tail(count), parts.read("data"));
  }
  Indices outer;
  Indices inner;
  Array values;
  parallel_for(3, [&](Index part) {
    if (part == 0) inner = to_indices(parts.read(is_compressed ? "indices" : "col"));
    if (part == 1) values = parts.read("data");
    if (part == 2) outer = to_indices(parts.read(is_compressed ? "indptr" : "row"));
  });
  check_entry_count(element_count(values.shape));
  if (!is_compressed)
    return listed_array(shape, std::move(outer), std::move(inner), std::move(values));
  if (format == "bsr") {
    return array_of_blocks(shape, std::move(outer), std::move(inner), std::move(values));
  }
  if (outer.size() == 0 || outer[outer.size() - 1] != inner.size() ||
      value_count(values.values) != inner.size()) {
    refuse_indices();
  }
  const bool by_columns = format.empty() ? outer.size() != shape[0] + 1 : format.starts_with("csc");
  return compressed_array(shape, by_columns, std::move(outer), std::move(inner), std::move(values));
}

void transpose(Array& matrix) {
  std::swap(matrix.shape[0], matrix.shape[1]);
  if (matrix.kind == Array::Kind::sparse && !matrix.is_compressed)
    return matrix.inner.swap(matrix.outer);
  matrix.column_major = !matrix.column_major;
}

SparseRows to_sparse_rows(Array sparse) {
  const bool by_columns = sparse.column_major;
  const auto count = static_cast<double>(sparse.inner.size());
  const auto sides = static_cast<double>(sparse.shape[0] + (by_columns ? sparse.shape[1] : 0));
  const auto require = [&](double bytes_per_entry) {
    require_memory(bytes_per_entry * count + 2 * sizeof(int) * sides,
                   text("a sparse matrix of ", describe_shape(sparse.shape)));
  };
  require(sparse.is_compressed ? sizeof(float) : sizeof(float) + sizeof(int));
  SparseRows lines(sparse.shape[by_columns], sparse.shape[!by_columns]);
  reserve_entries(lines, sparse.inner.size());
  sparse.is_compressed ? move_compressed_lines(sparse, lines) : deal_listed_entries(sparse, lines);
  make_canonical(lines);
  if (by_columns) {
    require(sizeof(float) + 2 * sizeof(int));
    take_over(lines, transposed(lines));
  }
  return lines;
}

SparseRows nonzero_rows(const Points& dense) {
  std::atomic<Index> count = 0;
  parallel_each(dense.rows(), kGraphBlock, [&](Index row) {
    Index own = 0;
    for (Index col = 0; col < dense.cols(); ++col) own += dense(row, col) != 0;
    count += own;
  });
  check_entry_count(static_cast<double>(count));
  require_memory(double(count) * (sizeof(float) + sizeof(int)), text(count, " sparse entries"));
  return assemble_graph(dense.rows(), dense.cols(), [&](Index row, const auto& emit) {
    for (Index col = 0; col < dense.cols(); ++col) {
      if (dense(row, col) != 0) emit(static_cast<int>(col), static_cast<float>(dense(row, col)));
    }
  });
}

}  // namespace lnrsi::io
