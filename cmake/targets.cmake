# How targets are made. All share one include root, and all but tests one set of warnings.

add_library(sweepmap_options INTERFACE)
target_include_directories(sweepmap_options INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})

# A site's LibTorch or MPI finds its own dependencies at run time, in places that the linker may not search.
# As a flag, so that it also holds when CMake tries MPI out.
string(APPEND CMAKE_EXE_LINKER_FLAGS " -Wl,--allow-shlib-undefined")

add_library(sweepmap_warnings INTERFACE)
target_compile_options(sweepmap_warnings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers>)

# sweepmap_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...]) makes the static library sweepmap::NAME.
function(sweepmap_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(sweepmap_${name} STATIC ${ARG_SOURCES})
  add_library(sweepmap::${name} ALIAS sweepmap_${name})
  target_link_libraries(sweepmap_${name} PUBLIC sweepmap_options ${ARG_PUBLIC} PRIVATE sweepmap_warnings ${ARG_PRIVATE})
endfunction()

# sweepmap_program(NAME SOURCES ... LINK ...) makes one of the programs that users run.
function(sweepmap_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE sweepmap_warnings ${ARG_LINK})
  add_dependencies(programs ${name})
  set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${name} DESTINATION bin)
endfunction()

# sweepmap_test_program(NAME SOURCES ... LINK ...) makes a program for tests or benchmarks to call.
function(sweepmap_test_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE sweepmap_options ${ARG_LINK})
  target_compile_definitions(${name} PRIVATE SWEEPMAP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(${name} PROPERTIES COMPILE_WARNING_AS_ERROR OFF)
endfunction()

# sweepmap_test(NAME SOURCES ... LINK ...) makes the GoogleTest suite NAME_test.
function(sweepmap_test name)
  sweepmap_test_program(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE GTest::gmock GTest::gtest_main)
  target_compile_options(${name}_test PRIVATE -O0)  # Assertions compile three times as fast.
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()
