#include "features/pixels.hpp"
namespace lnrsi { Pixels pixels_in_context(const Points&, ImageShape) { return {}; } }
