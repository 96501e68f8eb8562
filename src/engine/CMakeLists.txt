sweepmap_library(architecture SOURCES graph/architecture.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/libtorch.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX)

set(kernel_sources backends/cpu/kernels/adamw.cpp backends/cpu/kernels/attention.cpp backends/cpu/kernels/norm.cpp backends/cpu/kernels/matmul.cpp backends/cpu/kernels/rows.cpp)
# What loops need in order to vectorise. Not -ffast-math: a NaN must stay a NaN.
set_source_files_properties(${kernel_sources} PROPERTIES
  COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math;-ffp-contract=fast")

set(plain_sources batch.cpp compute.cpp engine.cpp parameters.cpp self_check.cpp
  optimizers/cpu_adamw.cpp backends/cpu/cpu_backend.cpp backends/cpu/kernels/workspace.cpp backends/bucket.cpp)
set(aten_sources runtime.cpp optimizers/fused_adamw.cpp backends/gpu/sublayers.cpp optimizers/reference_adamw.cpp backends/gpu/attention.cpp
  backends/gpu/gpu_ops.cpp backends/bucket_inputs.cpp backends/gpu/gpu_backend.cpp backends/reference/reference_ops.cpp backends/reference/reference_backend.cpp
  views.cpp)
set(gpu_sources backends/gpu/cuda/no_gpu.cpp)
if(libtorch_has_cuda)
  set(gpu_sources backends/gpu/cuda/compile.cpp backends/gpu/cuda/gpu.cpp backends/gpu/cuda/launch.cpp)
  # The text of the headers that backends/gpu/cuda/compile.cpp hands to NVRTC.
  set(entries "")
  foreach(header optimizers/adam_step.hpp dropout_mask.hpp backends/gpu/kernels/layer_kernels.hpp optimizers/fused_kernels.hpp backends/gpu/kernels/pack.hpp
      backends/gpu/kernels/team.hpp)
    file(READ ${header} text)
    string(APPEND entries "{\"engine/${header}\", R\"header(${text})header\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  endforeach()
  file(CONFIGURE OUTPUT kernel_headers.inc CONTENT "@entries@" @ONLY)
  set_source_files_properties(backends/gpu/cuda/compile.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
endif()

sweepmap_library(engine
  SOURCES ${plain_sources} ${aten_sources} ${gpu_sources} ${kernel_sources}
  PUBLIC sweepmap::architecture
  PRIVATE sweepmap_libtorch OpenMP::OpenMP_CXX)
set_target_properties(sweepmap_engine PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${plain_sources} PROPERTIES UNITY_GROUP plain)
set_source_files_properties(${aten_sources} PROPERTIES UNITY_GROUP aten)
