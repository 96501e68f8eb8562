cmake_minimum_required(VERSION 3.22)
project(sweepmap VERSION 0.3.0 LANGUAGES C CXX)

option(SWEEPMAP_ENGINE_ONLY "Build only src/engine, its tests and its benchmark, which need LibTorch alone" OFF)
option(SWEEPMAP_TESTS "Build the tests and benchmarks" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Parsing headers is most of what a file costs to compile or lint, so a target's files are compiled together.
# Their private names must therefore differ.
option(CMAKE_UNITY_BUILD "Compile each target's files together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)

include(cmake/targets.cmake)

# What a user runs, as against tests and benchmarks.
add_custom_target(programs)

add_subdirectory(src)
if(NOT SWEEPMAP_ENGINE_ONLY)
  include(cmake/shared_files.cmake)
endif()
if(SWEEPMAP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
