# From the kit that pack.sh makes.
if(EXISTS ${PROJECT_BINARY_DIR}/trainer.o)
  file(GLOB kit_libraries ${PROJECT_BINARY_DIR}/lib/*.so*)
  add_executable(sweepmap-trainer ${PROJECT_BINARY_DIR}/trainer.o)
  target_link_options(sweepmap-trainer PRIVATE -Wl,--as-needed)
  target_link_libraries(sweepmap-trainer PRIVATE sweepmap::engine ${kit_libraries})
  set_target_properties(sweepmap-trainer PROPERTIES LINKER_LANGUAGE CXX)
endif()

if(NOT libtorch_has_cuda)
  return()
endif()

sweepmap_test(cuda SOURCES cuda_test.cpp LINK sweepmap::engine sweepmap_libtorch)
sweepmap_test_program(gpu_counts SOURCES counts.cpp LINK sweepmap::engine sweepmap_libtorch)
target_compile_options(gpu_counts PRIVATE -O0)
if(NOT SWEEPMAP_ENGINE_ONLY)
  add_subdirectory(stand_in)
endif()
