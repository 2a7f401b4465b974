# The package muster, in python/ of the build folder: its module, links to its own files, and a link to the program.
if(NOT MUSTER_WITH_SQL)
  message(FATAL_ERROR "MUSTER_WITH_PYTHON needs MUSTER_WITH_SQL")
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/muster)
muster_sources(python_sources src python)
Python_add_library(muster_python MODULE WITH_SOABI ${python_sources})
set_target_properties(muster_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
  BUILD_WITH_INSTALL_RPATH ON UNITY_BUILD_MODE GROUP CXX_VISIBILITY_PRESET hidden)
target_compile_definitions(muster_python PRIVATE MUSTER_VERSION="${PROJECT_VERSION}")
target_link_libraries(muster_python PRIVATE pybind11::headers muster_embed muster_products $<TARGET_NAME_IF_EXISTS:muster_spectra>)
# With a RUNPATH it would pass over the interpreter's own libraries, and load an older OpenSSL or C++ library than
# conda's other packages need.
target_link_options(muster_python PRIVATE LINKER:--disable-new-dtags)
add_dependencies(muster_python muster_cli)

file(MAKE_DIRECTORY ${package})
file(GLOB package_files CONFIGURE_DEPENDS python/muster/*.py python/muster/*.pyi python/muster/py.typed)
foreach(file IN LISTS package_files ITEMS ${PROJECT_BINARY_DIR}/muster)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

# For setup.py.
install(TARGETS muster_python muster_cli DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
