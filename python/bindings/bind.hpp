#pragma once

#include <nanobind/nanobind.h>

// The parts of the extension. lnrsi/_core.pyi lists what they define.
namespace lnrsi::python {

void bind_clustering(nanobind::module_& module);
void bind_stages(nanobind::module_& module);
void bind_transforms(nanobind::module_& module);
void bind_data(nanobind::module_& module);
void bind_tables(nanobind::module_& module);
void bind_masks(nanobind::module_& module);
void bind_video(nanobind::module_& module);

}  // namespace lnrsi::python
