find_package(PkgConfig REQUIRED)
pkg_check_modules(LNRSI_FORMATS REQUIRED IMPORTED_TARGET hdf5 liblzf libzip zlib)
find_library(LNRSI_LIBCSV csv REQUIRED)
find_package(FastFloat REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

add_library(lnrsi_io STATIC)
add_library(lnrsi::io ALIAS lnrsi_io)
lnrsi_sources(lnrsi_io .)
target_link_libraries(lnrsi_io PUBLIC lnrsi lnrsi_media PRIVATE PkgConfig::LNRSI_FORMATS
  ${LNRSI_LIBCSV} $<BUILD_INTERFACE:FastFloat::fast_float> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# The JSON library is slow to optimise, and a summary is small.
set_source_files_properties(summary_json.cpp PROPERTIES COMPILE_OPTIONS -O0)
