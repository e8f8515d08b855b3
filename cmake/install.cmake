include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lnrsi)

install(DIRECTORY include/lnrsi TYPE INCLUDE)
install(TARGETS lnrsi EXPORT lnrsi-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT lnrsi-targets NAMESPACE lnrsi:: DESTINATION ${package_folder})

if(LNRSI_BUILD_COMMAND)
  # The readers are a component, so that users of the core need none of their libraries.
  set_target_properties(lnrsi_io PROPERTIES EXPORT_NAME io)
  set_target_properties(lnrsi_media PROPERTIES EXPORT_NAME media)
  install(TARGETS lnrsi_io lnrsi_media EXPORT lnrsi-io-targets)
  install(EXPORT lnrsi-io-targets NAMESPACE lnrsi:: DESTINATION ${package_folder})

  set(LNRSI_PROGRAMS lnrsi_command)
  if(TARGET lnrsi_opencv)
    list(APPEND LNRSI_PROGRAMS lnrsi_opencv)
  endif()
  install(TARGETS ${LNRSI_PROGRAMS} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

configure_package_config_file(cmake/lnrsi-config.cmake.in lnrsi-config.cmake
  INSTALL_DESTINATION ${package_folder})
# Programs written for 0.1 still build, so a request for it is met.
write_basic_package_version_file(lnrsi-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lnrsi-config.cmake ${PROJECT_BINARY_DIR}/lnrsi-config-version.cmake
  DESTINATION ${package_folder})
