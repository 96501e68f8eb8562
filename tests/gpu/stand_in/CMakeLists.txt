# The folder stand-in is laid out like the build's own, with each program that uses CUDA behind a script that preloads
# the stand-in. Nothing else gets it, as Open MPI would take it for a driver.
set(folder ${PROJECT_BINARY_DIR}/stand-in)
find_package(CUDAToolkit REQUIRED)

add_library(stand_in_library SHARED EXCLUDE_FROM_ALL
  aten_ops.cpp card.cpp card_only_ops.cpp cublas.cpp driver.cpp own_kernels.cpp runtime.cpp streams.cpp threads.cpp)
target_link_libraries(stand_in_library PRIVATE sweepmap_options sweepmap_libtorch CUDA::cublasLt)
set_target_properties(stand_in_library PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${folder}/lib
  COMPILE_WARNING_AS_ERROR OFF UNITY_BUILD_MODE GROUP)
set_source_files_properties(aten_ops.cpp card_only_ops.cpp PROPERTIES UNITY_GROUP aten)
set_source_files_properties(card.cpp cublas.cpp driver.cpp runtime.cpp streams.cpp PROPERTIES UNITY_GROUP cuda)
# The programs have the same kernels under the same names, as they are for the CPU.
set_source_files_properties(own_kernels.cpp threads.cpp PROPERTIES COMPILE_OPTIONS -fvisibility=hidden)

foreach(program sweepmap-trainer engine_test cuda_test gpu_counts)
  configure_file(preload.sh.in ${folder}/bin/${program} @ONLY)
endforeach()
file(CREATE_LINK ../share ${folder}/share SYMBOLIC)

# sweepmap finds its trainer beside itself.
add_custom_command(OUTPUT ${folder}/bin/sweepmap
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:sweepmap> $<TARGET_FILE:sweepmap-arrow> $<TARGET_FILE:faults> ${folder}/bin
  DEPENDS sweepmap sweepmap-arrow faults VERBATIM)
add_custom_target(stand_in DEPENDS ${folder}/bin/sweepmap)
add_dependencies(stand_in stand_in_library programs faults engine_test cuda_test gpu_counts)
