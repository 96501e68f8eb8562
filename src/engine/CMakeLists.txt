sweepmap_library(architecture SOURCES architecture.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/libtorch.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX)

set(kernel_sources cpu/adamw.cpp cpu/attention.cpp cpu/norm.cpp cpu/product.cpp cpu/rows.cpp)
# What loops need in order to vectorise. Not -ffast-math: a NaN must stay a NaN.
set_source_files_properties(${kernel_sources} PROPERTIES
  COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math;-ffp-contract=fast")

set(plain_sources batch.cpp compute.cpp engine.cpp parameters.cpp self_check.cpp
  cpu/kernel_optimizer.cpp cpu/packed.cpp cpu/workspace.cpp tensor/bucket.cpp)
set(aten_sources runtime.cpp fused/optimizer.cpp fused/sublayers.cpp tensor/aten_optimizer.cpp tensor/attention.cpp
  tensor/bucket_encoder.cpp tensor/bucket_inputs.cpp tensor/bucketed.cpp tensor/layers.cpp tensor/padded.cpp
  tensor/views.cpp)
set(gpu_sources cuda/no_gpu.cpp)
if(libtorch_has_cuda)
  set(gpu_sources cuda/compile.cpp cuda/gpu.cpp cuda/launch.cpp)
  # The text of the headers that cuda/compile.cpp hands to NVRTC.
  set(entries "")
  foreach(header adam_step.hpp dropout_mask.hpp fused/layer_kernels.hpp fused/optimizer_kernels.hpp fused/pack.hpp
      fused/team.hpp)
    file(READ ${header} text)
    string(APPEND entries "{\"engine/${header}\", R\"header(${text})header\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  endforeach()
  file(CONFIGURE OUTPUT kernel_headers.inc CONTENT "@entries@" @ONLY)
  set_source_files_properties(cuda/compile.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
endif()

sweepmap_library(engine
  SOURCES ${plain_sources} ${aten_sources} ${gpu_sources} ${kernel_sources}
  PUBLIC sweepmap::architecture
  PRIVATE sweepmap_libtorch OpenMP::OpenMP_CXX)
set_target_properties(sweepmap_engine PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${plain_sources} PROPERTIES UNITY_GROUP plain)
set_source_files_properties(${aten_sources} PROPERTIES UNITY_GROUP aten)
