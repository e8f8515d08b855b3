#include "lnrsi/execution.hpp"

extern "C" char* openblas_get_config();

namespace lnrsi {

std::string version() { return LNRSI_VERSION; }

std::string blas_description() { return openblas_get_config(); }

}  // namespace lnrsi
