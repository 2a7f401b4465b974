# The program, and a package from which find_package(muster) gives muster::plugin.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/muster)
install(TARGETS muster_cli)
install(TARGETS muster_plugin EXPORT muster INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/muster/event_bytes.h include/muster/event_processor.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/muster)
install(EXPORT muster NAMESPACE muster:: FILE musterConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(musterConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/musterConfigVersion.cmake DESTINATION ${package_folder})
