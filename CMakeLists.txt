cmake_minimum_required(VERSION 3.22)
project(muster VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Analyses very large files on threads or MPI ranks, in bounded memory")

option(MUSTER_WITH_MPI "Run on MPI ranks as well as on threads" ON)
option(MUSTER_WITH_MEMCACHED "Spill to memcached servers as well as to folders" ON)
option(MUSTER_WITH_PARQUET "Read and write Parquet" ON)
# A project that includes this one wants the library, which has neither.
option(MUSTER_WITH_SQL "Build muster sql and muster plan" ${PROJECT_IS_TOP_LEVEL})
option(MUSTER_WITH_SPECTRA "Build muster spectra and muster events" ${PROJECT_IS_TOP_LEVEL})
option(MUSTER_WITH_PYTHON "Build the Python package, which needs SQL" OFF)
option(MUSTER_BUILD_TESTS "Build the tests" OFF)
option(MUSTER_WERROR "Treat compiler warnings as errors" OFF)
option(MUSTER_ONE_UNIT_PER_TARGET "In a unity build, join the folders too, which speeds clang-tidy and the sanitizers up" OFF)
set(MUSTER_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

# Every .cc file below the given folders of `root`. In a unity build each folder is one unit, which the sanitizers and
# clang-tidy get through several times faster. Files that Highway compiles more than once stay on their own,
# as do those with the slow headers of Thrift and Beast.
function(muster_sources result root)
  set(all)
  foreach(top IN LISTS ARGN)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${root}/${top}/*.cc)
    foreach(source IN LISTS files)
      file(STRINGS ${source} per_target REGEX "hwy/foreach_target.h|<thrift/|<boost/beast/")
      if(NOT per_target)
        get_filename_component(folder ${source} DIRECTORY)
        file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/${root} ${folder})
        string(MAKE_C_IDENTIFIER ${folder} group)
        if(MUSTER_ONE_UNIT_PER_TARGET)
          set(group all)
        endif()
        set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
      endif()
    endforeach()
    list(APPEND all ${files})
  endforeach()
  set(${result} ${all} PARENT_SCOPE)
endfunction()

muster_sources(engine_sources src base profile cluster storage columns formats ops exec report job)
if(MUSTER_WITH_PARQUET)
  list(FILTER engine_sources EXCLUDE REGEX "/without_parquet\\.cc$")
else()
  list(FILTER engine_sources EXCLUDE REGEX "/src/formats/parquet/")
  list(APPEND engine_sources src/formats/parquet/without_parquet.cc)
endif()
add_library(muster_engine STATIC ${engine_sources})
target_include_directories(muster_engine PUBLIC src include)
set_target_properties(muster_engine PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
# fmt/core.h is the quicker header of older versions; from 12.2 on it has fmt::format only if asked.
target_compile_definitions(muster_engine PUBLIC _FILE_OFFSET_BITS=64 FMT_DEPRECATED_HEAVY_CORE)
# One instruction set more, for its byte compression, and one fewer, which no processor since 2010 needs.
target_compile_definitions(muster_engine PUBLIC HWY_WANT_AVX3_DL HWY_DISABLED_TARGETS=HWY_SSSE3)
target_link_libraries(muster_engine
  PUBLIC absl::int128 fmt::fmt Threads::Threads
  PRIVATE absl::strings CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::highway PkgConfig::isal PkgConfig::utf8proc
          PkgConfig::xxhash PkgConfig::zstd BZip2::BZip2 Iconv::Iconv LibLZMA::LibLZMA)
# The build id is how ranks tell that they run the same program.
target_link_options(muster_engine INTERFACE LINKER:--build-id)
if(MUSTER_WITH_MPI)
  target_link_libraries(muster_engine PRIVATE MPI::MPI_CXX)
  set_property(SOURCE src/cluster/transport/mpi_transport.cc PROPERTY COMPILE_DEFINITIONS MUSTER_WITH_MPI)
endif()
if(MUSTER_WITH_PARQUET)
  target_link_libraries(muster_engine PRIVATE absl::flat_hash_map PkgConfig::brotli PkgConfig::lz4 PkgConfig::thrift Snappy::snappy)
endif()
if(MUSTER_WITH_MEMCACHED)
  target_link_libraries(muster_engine PRIVATE PkgConfig::memcached)
  set_property(SOURCE src/storage/spill/memcached_store.cc PROPERTY COMPILE_DEFINITIONS MUSTER_WITH_MEMCACHED)
endif()

muster_sources(flow_sources src flow)
add_library(muster_flow OBJECT ${flow_sources})
set_target_properties(muster_flow PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(muster_flow PUBLIC muster_engine)

# The library that users link: include/muster is all of it that they can see. It is shared, so that their builds need
# none of its dependencies. Its templates are compiled into their programs, so each release has its own soname.
add_library(muster SHARED)
add_library(muster::muster ALIAS muster)
set_target_properties(muster PROPERTIES VERSION ${PROJECT_VERSION})
target_include_directories(muster INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(muster INTERFACE cxx_std_20)
target_link_options(muster INTERFACE LINKER:--build-id)
target_link_libraries(muster PRIVATE muster_flow)

# All that a plugin of muster spectra needs.
add_library(muster_plugin INTERFACE)
add_library(muster::plugin ALIAS muster_plugin)
set_target_properties(muster_plugin PROPERTIES EXPORT_NAME plugin)
target_include_directories(muster_plugin INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(muster_plugin INTERFACE cxx_std_20)

muster_sources(product_sources src tweets graph planning)
add_library(muster_products STATIC ${product_sources})
set_target_properties(muster_products PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_link_libraries(muster_products PUBLIC muster_engine PRIVATE absl::flat_hash_map absl::flat_hash_set absl::inlined_vector absl::strings
  nlohmann_json::nlohmann_json PkgConfig::highway PkgConfig::utf8proc PkgConfig::xxhash)

muster_sources(cli_sources src cli)
if(NOT MUSTER_WITH_SQL)
  list(FILTER cli_sources EXCLUDE REGEX "/(sql|plan)\\.cc$")
endif()
if(NOT MUSTER_WITH_SPECTRA)
  list(FILTER cli_sources EXCLUDE REGEX "/(events|spectra)\\.cc$")
endif()
add_executable(muster_cli ${cli_sources})
set_target_properties(muster_cli PROPERTIES OUTPUT_NAME muster)
target_link_libraries(muster_cli PRIVATE muster_products)
target_compile_definitions(muster_cli PRIVATE MUSTER_VERSION="${PROJECT_VERSION}")

if(MUSTER_WITH_SQL)
  muster_sources(sql_sources src sql)
  include(cmake/grammar.cmake)
  add_library(muster_sql STATIC ${sql_sources})
  set_target_properties(muster_sql PROPERTIES UNITY_BUILD_MODE GROUP POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_compile_definitions(muster_sql INTERFACE MUSTER_WITH_SQL)
  target_link_libraries(muster_sql PUBLIC muster_engine muster_flow
    PRIVATE muster_grammar absl::strings absl::time PkgConfig::crypto PkgConfig::highway PkgConfig::re2 PkgConfig::utf8proc)
  target_link_libraries(muster_cli PRIVATE muster_sql)

  muster_sources(embed_sources src embed)
  add_library(muster_embed OBJECT ${embed_sources})
  set_target_properties(muster_embed PROPERTIES UNITY_BUILD_MODE GROUP POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(muster_embed PUBLIC muster_sql)
  target_link_libraries(muster PRIVATE muster_embed)
endif()

if(MUSTER_WITH_SPECTRA)
  muster_sources(spectra_sources src spectra)
  list(FILTER spectra_sources EXCLUDE REGEX "/spectra/tailored/")
  add_library(muster_spectra STATIC ${spectra_sources})
  set_target_properties(muster_spectra PROPERTIES UNITY_BUILD_MODE GROUP POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_compile_definitions(muster_spectra INTERFACE MUSTER_WITH_SPECTRA)
  # A fused multiply-add would move a contour's edge from one processor to another.
  target_compile_options(muster_spectra PUBLIC -ffp-contract=off)
  target_link_libraries(muster_spectra PUBLIC muster_engine
    PRIVATE absl::strings nlohmann_json::nlohmann_json PkgConfig::highway Boost::headers PkgConfig::gsl PkgConfig::isal PkgConfig::tcl
            ${CMAKE_DL_LIBS})
  include(cmake/embed.cmake)
  muster_embed_web(${PROJECT_BINARY_DIR}/embedded/web_files.inc)
  target_include_directories(muster_spectra PRIVATE ${PROJECT_BINARY_DIR}/embedded)
  target_link_libraries(muster_cli PRIVATE muster_spectra)
  include(cmake/spectcl.cmake)
endif()

if(MUSTER_WITH_PYTHON)
  include(cmake/python.cmake)
endif()

set_target_properties(muster_engine muster_flow muster_products muster_cli PROPERTIES UNITY_BUILD_MODE GROUP)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
  add_subdirectory(bench)
  include(cmake/install.cmake)
else()
  set_target_properties(muster_products muster_cli PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(MUSTER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
