find_package(nlohmann_json 3 REQUIRED)

# The page's style and scripts are built into the library, so that a report is one file.
foreach(part style.css draw.js view.js tree.js maps.js groups.js evidence.js
             motion.js masks.js background.js run.js)
  string(MAKE_C_IDENTIFIER ${part} variable)
  file(READ page/${part} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
endforeach()
configure_file(page/template.hpp.in generated/page_template.hpp @ONLY)

add_library(lnrsi_report STATIC)
lnrsi_sources(lnrsi_report .)
target_include_directories(lnrsi_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(lnrsi_report PUBLIC lnrsi_io PRIVATE nlohmann_json::nlohmann_json)
# The JSON library is slow to optimise, and a page holds a bounded amount of data.
set_source_files_properties(report.cpp PROPERTIES COMPILE_OPTIONS -O0)
