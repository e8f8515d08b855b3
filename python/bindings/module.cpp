#include <system_error>

#include "arrays.hpp"
#include "base/job.hpp"
#include "base/machine.hpp"
#include "bind.hpp"
#include "call.hpp"

namespace lnrsi::python {
namespace {

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(PyExc_ValueError, to_text(error.what()).ptr());
  } catch (const std::system_error& error) {
    // From the number, Python picks the subclass, such as PermissionError.
    PyErr_SetObject(PyExc_OSError,
                    nb::make_tuple(error.code().value(), to_text(error.what())).ptr());
  }
}

void check_memory(double bytes, const std::string& what, const std::string& remedy,
                  const nb::kwargs& keywords) {
  Call(keywords).run([&] { require_memory(bytes, what, remedy); });
}

}  // namespace
}  // namespace lnrsi::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace lnrsi::python;
  nb::register_exception_translator(translate_error);
  module.def("version", lnrsi::version);
  module.def("usable_cores", lnrsi::usable_cores);
  module.def("require_memory", check_memory);
  bind_clustering(module);
  bind_stages(module);
  bind_transforms(module);
  bind_data(module);
  bind_tables(module);
  bind_masks(module);
  bind_video(module);
}
