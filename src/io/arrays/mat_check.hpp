#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <vector>

/// Checks of a MAT v5 or v7 file that matio leaves out. It takes a cut for the end of the file,
/// trusts each array's sizes, ignores checksums and recurses without a limit.
namespace lnrsi::io {

[[noreturn]] void refuse_mat(std::string_view cause);

/// The place of each variable. Refuses a file that is cut short. Structs and cell arrays are
/// checked whole, because matio descends into them as it lists the file.
[[nodiscard]] std::vector<std::int64_t> check_mat5_outline(std::istream& file);

/// Checks the sizes and the checksum of the array at one of those places.
void check_mat5_array(std::istream& file, std::int64_t place);

}  // namespace lnrsi::io
