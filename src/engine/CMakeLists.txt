sweepmap_library(architecture SOURCES architecture.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/libtorch.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX)

set(kernel_sources cpu/adamw.cpp cpu/attention.cpp cpu/norm.cpp cpu/product.cpp cpu/rows.cpp)
# What loops need in order to vectorise. Not -ffast-math: a NaN must stay a NaN.
set_source_files_properties(${kernel_sources} PROPERTIES
  COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math;-ffp-contract=fast")

set(plain_sources batch.cpp compute.cpp engine.cpp parameters.cpp self_check.cpp
  cpu/kernel_optimizer.cpp cpu/packed.cpp cpu/workspace.cpp tensor/bucket.cpp)
set(aten_sources runtime.cpp tensor/attention.cpp tensor/bucket_inputs.cpp tensor/bucketed.cpp
  tensor/fused_optimizer.cpp tensor/layers.cpp tensor/padded.cpp tensor/views.cpp)
set(gpu_source cuda/no_gpu.cpp)
if(libtorch_has_cuda)
  set(gpu_source cuda/gpu.cpp)
endif()

sweepmap_library(engine
  SOURCES ${plain_sources} ${aten_sources} ${gpu_source} ${kernel_sources}
  PUBLIC sweepmap::architecture
  PRIVATE sweepmap_libtorch OpenMP::OpenMP_CXX)
set_target_properties(sweepmap_engine PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${plain_sources} PROPERTIES UNITY_GROUP plain)
set_source_files_properties(${aten_sources} PROPERTIES UNITY_GROUP aten)
