find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED COMPONENTS CXX)
# Debian installs several flavours side by side; the OpenMP one starts no threads of its own.
find_library(LNRSI_OPENBLAS openblas PATH_SUFFIXES openblas-openmp REQUIRED)

add_library(lnrsi STATIC)
add_library(lnrsi::lnrsi ALIAS lnrsi)
lnrsi_sources(lnrsi
  base linalg score rpca
  search solvers features cuts graphs refine select cluster
  motion background synth)
target_include_directories(lnrsi PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# A fixed alignment lets callers built with any -m flags free the matrices that we allocate.
target_compile_definitions(lnrsi PUBLIC EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=16)
set_source_files_properties(base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS LNRSI_VERSION="${PROJECT_VERSION}")
target_link_libraries(lnrsi PUBLIC Eigen3::Eigen PRIVATE OpenMP::OpenMP_CXX ${LNRSI_OPENBLAS})

if(LNRSI_BUILD_COMMAND)
  add_subdirectory(media)
  add_subdirectory(io)
  add_subdirectory(report)
  add_subdirectory(cli)
endif()
