#include "lnrsi/execution.hpp"

namespace lnrsi {

std::string version() { return LNRSI_VERSION; }

}  // namespace lnrsi
