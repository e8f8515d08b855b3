find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# NOMINSIZE: the linker may pick this target's copy of an inline function for the core too.
nanobind_add_module(lnrsi_python NOMINSIZE NB_SUPPRESS_WARNINGS)
lnrsi_sources(lnrsi_python bindings)
set_target_properties(lnrsi_python PROPERTIES OUTPUT_NAME _core)
target_link_libraries(lnrsi_python PRIVATE lnrsi_io lnrsi_media)
target_link_options(lnrsi_python PRIVATE LINKER:--exclude-libs,ALL)

# In the package's folder, the extension and the command both find the video module beside them.
install(TARGETS lnrsi_python ${LNRSI_PROGRAMS} DESTINATION lnrsi COMPONENT python EXCLUDE_FROM_ALL)
add_custom_target(lnrsi_wheel DEPENDS lnrsi_python ${LNRSI_PROGRAMS})
