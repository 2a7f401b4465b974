# A user's own project, with a program and a plugin. The proofs copy the two examples beside it.
cmake_minimum_required(VERSION 3.22)
project(user_project LANGUAGES CXX)

if(MUSTER_URL)
  include(FetchContent)
  FetchContent_Declare(muster GIT_REPOSITORY ${MUSTER_URL} GIT_TAG main)
  FetchContent_MakeAvailable(muster)
else()
  find_package(muster 0.1 REQUIRED)
endif()

add_executable(word_count word_count.cc)
target_link_libraries(word_count PRIVATE muster::muster)
add_library(telescope MODULE telescope.cc)
target_link_libraries(telescope PRIVATE muster::plugin)
