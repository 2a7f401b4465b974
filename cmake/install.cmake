# The program, the library, the manual, and a package from which find_package(muster) gives muster::muster and
# muster::plugin. `cpack` makes a .deb of them.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/muster)
install(TARGETS muster_cli)
install(TARGETS muster muster_plugin EXPORT muster INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/muster TYPE INCLUDE)
install(EXPORT muster NAMESPACE muster:: FILE musterConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(musterConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/musterConfigVersion.cmake DESTINATION ${package_folder})

# What must be built for an install. "all" may have the tests, the examples and the benchmarks too.
add_custom_target(installable)
add_dependencies(installable muster_cli muster)

if(MUSTER_WITH_SPECTRA)
  add_dependencies(installable muster_spectcl)
  install(TARGETS muster_spectcl DESTINATION lib/muster/spectcl/lib)
  install(DIRECTORY ${spectcl_folder} DESTINATION lib/muster PATTERN *.so EXCLUDE)
endif()

install(FILES docs/muster.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC PATTERN muster.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The muster project" CACHE STRING "The package's maintainer")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "${PROJECT_DESCRIPTION}
A program and a C++20 library for JSON, CSV, edge lists and physics event
files, with the same output on any number of workers.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(MUSTER_WITH_MPI)
  # No library brings the launcher with it.
  if(MPI_CXX_LIBRARIES MATCHES mpich)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS mpich)
  else()
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
  endif()
endif()
include(CPack)
