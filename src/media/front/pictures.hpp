#pragma once

#include "media/backend.hpp"

namespace lnrsi::media {

/// A decoded page, upright and in the given form.
[[nodiscard]] Picture finish_page(StoredPage page, PictureForm form, double memory);

}  // namespace lnrsi::media
