# Builds on its own, against an installed muster:  cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(telescope LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(NOT TARGET muster::plugin)
  find_package(muster REQUIRED)
endif()
add_library(telescope MODULE telescope.cc)
target_link_libraries(telescope PRIVATE muster::plugin)
