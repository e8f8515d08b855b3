#pragma once

#include <optional>
#include <span>
#include <string>

#include "lnrsi/grouping.hpp"
#include "lnrsi/io.hpp"
#include "report/frame_sampler.hpp"
#include "report/mask_sampler.hpp"
#include "report/pictures.hpp"

// Reports: single HTML files that need no network, and stay under 5 MB for any input.
namespace lnrsi::report {

/// What was grouped. Every part may be left out.
struct Subject {
  /// Shown as thumbnails when image_shape is set, and otherwise by what sets each group apart.
  Points points;
  Columns columns;
  std::optional<ImageShape> image_shape;
  std::optional<ImageShape> pixel_grid;
  Points tracks;  ///< n x 2F.
  std::span<const std::string> names;
  const NamedLabels* truth = nullptr;
  std::span<const Labels> levels;  ///< From group_levels().
};

[[nodiscard]] std::string grouping_page(const RunRecord& run, const Grouping& grouping,
                                        const Subject& subject);

[[nodiscard]] std::string masks_page(const RunRecord& run, const MaskSampler& masks);

[[nodiscard]] std::string background_page(const RunRecord& run, const FrameSampler& frames);

}  // namespace lnrsi::report
