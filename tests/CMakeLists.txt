find_package(GTest REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

function(muster_tests name)
  muster_sources(sources tests ${ARGN})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_support GTest::gtest_main)
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  # Tests compile in half the time unoptimised, and spend their time in the engine.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600 LABELS ${name})
endfunction()
include(GoogleTest)

muster_sources(support_sources tests support)
add_library(test_support STATIC ${support_sources})
set_target_properties(test_support PROPERTIES UNITY_BUILD_MODE GROUP)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC muster_engine GTest::gmock PRIVATE ZLIB::ZLIB PkgConfig::zstd PkgConfig::highway)
target_compile_definitions(test_support INTERFACE $<$<BOOL:${MUSTER_WITH_MEMCACHED}>:MUSTER_WITH_MEMCACHED>)
set_property(SOURCE support/program.cc PROPERTY COMPILE_DEFINITIONS
  MUSTER_BUILD_DIR="${PROJECT_BINARY_DIR}" MUSTER_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  MUSTER_EMULATOR="$<JOIN:${CMAKE_CROSSCOMPILING_EMULATOR}, >"
  MUSTER_MPIEXEC="$<$<BOOL:${MUSTER_WITH_MPI}>:${MPIEXEC_EXECUTABLE}>")

# In one process, on in-process ranks.
muster_tests(engine_tests base profile cluster storage columns formats ops exec report job)
target_link_libraries(engine_tests PRIVATE simdjson::simdjson PkgConfig::highway)

# Mostly through the built program, on threads and on real MPI ranks.
muster_tests(product_tests flow graph tweets planning cli)
target_link_libraries(product_tests PRIVATE muster_flow muster_products nlohmann_json::nlohmann_json simdjson::simdjson PkgConfig::highway)
add_executable(user_program programs/user_program.cc)
target_link_libraries(user_program PRIVATE muster::muster)
add_dependencies(product_tests muster_cli user_program word_count mutual_friends page_rank)

if(MUSTER_WITH_SQL)
  muster_tests(sql_tests sql)
  target_link_libraries(sql_tests PRIVATE muster_sql absl::strings nlohmann_json::nlohmann_json)
  add_dependencies(sql_tests muster_cli)
endif()

if(MUSTER_WITH_SPECTRA)
  muster_tests(spectra_tests spectra)
  target_link_libraries(spectra_tests PRIVATE muster_spectra absl::strings nlohmann_json::nlohmann_json PkgConfig::highway)
  foreach(plugin test_plugin other_version_plugin)
    add_library(${plugin} MODULE programs/test_plugin.cc)
    target_link_libraries(${plugin} PRIVATE muster::plugin)
  endforeach()
  target_compile_definitions(other_version_plugin PRIVATE OTHER_VERSION)
  add_dependencies(spectra_tests muster_cli test_plugin other_version_plugin)
endif()

# Without libFuzzer they are only compiled, so that they keep up with the code.
set(fuzzers json_fuzzer csv_fuzzer edge_fuzzer ring_fuzzer)
if(MUSTER_WITH_SPECTRA)
  list(APPEND fuzzers decoder_fuzzer spectrum_fuzzer)
endif()
foreach(fuzzer IN LISTS fuzzers)
  if(MUSTER_SANITIZE MATCHES fuzzer)
    add_executable(${fuzzer} fuzz/${fuzzer}.cc)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${fuzzer} OBJECT fuzz/${fuzzer}.cc)
    target_compile_options(${fuzzer} PRIVATE -O0)
  endif()
  target_link_libraries(${fuzzer} PRIVATE muster_engine)
  if(fuzzer MATCHES "decoder|spectrum")
    target_link_libraries(${fuzzer} PRIVATE muster_spectra)
  endif()
endforeach()
