#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/arrays/container.hpp"

/// What the readers of the three kinds of MAT file share.
namespace lnrsi::io {

[[noreturn]] void refuse_mat(std::string_view cause);

/// An object or a function handle. Only MATLAB can open one.
[[nodiscard]] Variable mat_object(std::string name, std::string_view class_name);

/// The name of a field in element `element` of a struct array of `elements`.
[[nodiscard]] std::string mat_field_name(const std::string& name, Index element, double elements,
                                         std::string_view field);

/// Appends each row of a character matrix, without the blanks that pad it. `unit` is the bytes of
/// a character: 1 in UTF-8, 2 in UTF-16 and 4 in UTF-32.
void append_mat_rows(std::string_view characters, Index rows, int unit, bool swapped,
                     std::vector<std::string>& words);

[[nodiscard]] std::unique_ptr<Container> open_mat4(const std::filesystem::path& path);
/// Also version 7, which adds compression.
[[nodiscard]] std::unique_ptr<Container> open_mat5(const std::filesystem::path& path, bool swapped);
/// HDF5 with each array's axes reversed.
[[nodiscard]] std::unique_ptr<Container> open_mat73(const std::filesystem::path& path);

}  // namespace lnrsi::io
