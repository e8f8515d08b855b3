find_package(CLI11 2 REQUIRED)
find_package(ZLIB REQUIRED)

add_executable(lnrsi_command)
lnrsi_sources(lnrsi_command .)
set_target_properties(lnrsi_command PROPERTIES OUTPUT_NAME lnrsi)
target_link_libraries(lnrsi_command PRIVATE lnrsi_io lnrsi_media lnrsi_report CLI11::CLI11
  ZLIB::ZLIB)
# The work is all in the libraries, and CLI11 takes a long time to optimise.
target_compile_options(lnrsi_command PRIVATE -O1)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
