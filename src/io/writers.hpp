#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "io/arrays/array.hpp"
#include "io/bytes/output_file.hpp"
#include "lnrsi/io.hpp"
#include "lnrsi/profile.hpp"

namespace lnrsi::io {

/// One integer on each line.
void write_labels(OutputFile& file, const Labels& labels);

/// A .npy file in the points' own precision. `shape`, if given, replaces n x d.
void write_npy(OutputFile& file, const Points& points, Shape shape = {});

/// Comma-separated rows that read back exactly. NaN is written as NaN.
void write_csv(OutputFile& file, const Points& points);

void write_matrix_market(OutputFile& file, const Graph& graph);

/// A CSV table of name, label and, if there are any, outlier score and confidence. Points without
/// names are numbered from 1. No name can become a spreadsheet formula.
void write_point_table(OutputFile& file, const std::vector<std::string>& names,
                       const Labels& labels, const VectorF& outlier_scores,
                       const VectorF& confidence);

/// A CSV table with a column for each labelling, headed by its number of groups.
void write_levels(OutputFile& file, const std::vector<Labels>& levels);

void write_profile(OutputFile& file, const std::vector<Trait>& traits);

/// Red, green and blue. No two groups below 2^23 share a colour, and only kRejected is black.
[[nodiscard]] std::array<std::uint8_t, 3> label_colour(int label);
/// The bytes of a PNG file of the labels of a grid's pixels, in those colours.
[[nodiscard]] std::string label_map_png(const Labels& labels, ImageShape grid);

/// A .npz file with the arrays group_0, group_1 and so on, by the groups' labels.
void write_bases(OutputFile& file, const Labels& groups, const std::vector<Matrix>& bases);

/// The model must come from model_to_save().
void write_model(OutputFile& file, const Model& model);

/// The whole of a .npy file.
template <typename Scalar>
[[nodiscard]] std::string npy_bytes(const Scalar* values, const Shape& shape);

}  // namespace lnrsi::io
