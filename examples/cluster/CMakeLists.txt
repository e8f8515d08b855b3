cmake_minimum_required(VERSION 3.22)
project(lnrsi_example LANGUAGES CXX)

find_package(lnrsi 0.1 REQUIRED OPTIONAL_COMPONENTS io)

add_executable(cluster_planes cluster_planes.cpp)
target_link_libraries(cluster_planes PRIVATE lnrsi::lnrsi)

if(lnrsi_io_FOUND)
  add_executable(cluster_file cluster_file.cpp)
  target_link_libraries(cluster_file PRIVATE lnrsi::io)
endif()
