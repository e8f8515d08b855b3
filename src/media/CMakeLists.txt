# lnrsi_media is a thin front. OpenCV and the codecs take long to load, and may not be ours to
# bundle, so all that needs them is in a module that the front opens on first use.
include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_library(LNRSI_ZLIB z REQUIRED)

add_library(lnrsi_media STATIC)
lnrsi_sources(lnrsi_media front)
target_link_libraries(lnrsi_media PUBLIC lnrsi PRIVATE ${CMAKE_DL_LIBS} ${LNRSI_ZLIB})
target_compile_definitions(lnrsi_media PRIVATE LNRSI_LIBDIR="${CMAKE_INSTALL_LIBDIR}")

# Debian ships OpenCV's CMake package only with every one of its modules, so ours are found by name.
option(LNRSI_WITH_OPENCV "Build the image and video module if its libraries are installed" ON)
find_path(LNRSI_OPENCV_INCLUDE opencv2/video.hpp PATH_SUFFIXES opencv4)
set(found ${LNRSI_OPENCV_INCLUDE})
set(libraries)
foreach(part core imgproc video)
  find_library(LNRSI_OPENCV_${part} opencv_${part})
  list(APPEND libraries ${LNRSI_OPENCV_${part}})
endforeach()
pkg_check_modules(LNRSI_CODECS IMPORTED_TARGET
  libavformat>=59 libavcodec libavutil libswscale libtiff-4>=4.5 libjpeg libwebpdemux libwebp)
if(NOT LNRSI_WITH_OPENCV OR NOT LNRSI_CODECS_FOUND OR "${found};${libraries}" MATCHES "NOTFOUND")
  message(STATUS "Building without OpenCV or the codecs: images and video cannot be read")
  return()
endif()

add_library(lnrsi_opencv MODULE)
lnrsi_sources(lnrsi_opencv opencv codecs)
target_include_directories(lnrsi_opencv PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(lnrsi_opencv SYSTEM PRIVATE ${LNRSI_OPENCV_INCLUDE})
target_link_libraries(lnrsi_opencv PRIVATE Eigen3::Eigen ${libraries} PkgConfig::LNRSI_CODECS)
add_dependencies(lnrsi_media lnrsi_opencv)
if(LNRSI_BUILD_TESTS)  # The test programs have a folder of their own.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  file(CREATE_LINK ../liblnrsi_opencv.so ${PROJECT_BINARY_DIR}/tests/liblnrsi_opencv.so SYMBOLIC)
endif()
