cmake_minimum_required(VERSION 3.22)
project(lnrsi VERSION 0.2.0 LANGUAGES C CXX)

option(LNRSI_BUILD_COMMAND "Build the readers, the video module and the command" ON)
option(LNRSI_BUILD_TESTS "Build the C++ tests" ${PROJECT_IS_TOP_LEVEL})
option(LNRSI_BUILD_PYTHON "Build the Python extension; needs nanobind and the command" OFF)
option(CMAKE_UNITY_BUILD "Compile each folder as one file, so that Eigen is parsed once for it" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")  # -O3 doubles the build time; hot loops are marked.
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # Installed programs keep the OpenBLAS that was chosen.
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)

include(cmake/targets.cmake)

add_subdirectory(src)
include(cmake/install.cmake)
if(LNRSI_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(LNRSI_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
if(LNRSI_BUILD_COMMAND)  # For bench/interfaces.py.
  add_executable(time_cluster EXCLUDE_FROM_ALL bench/time_cluster.cpp)
  target_link_libraries(time_cluster PRIVATE lnrsi_io)
endif()
