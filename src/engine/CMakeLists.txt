sweepmap_library(architecture SOURCES architecture.cpp)

set(kineto_LIBRARY unused)  # Torch warns if it cannot find its profiler as a library of its own; nothing here links it.
find_package(Torch REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

set(kernel_sources cpu/adamw.cpp cpu/attention.cpp cpu/norm.cpp cpu/product.cpp cpu/rows.cpp)
# What loops need in order to vectorise. Not -ffast-math: a NaN must stay a NaN.
set_source_files_properties(${kernel_sources} PROPERTIES
  COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math;-ffp-contract=fast")

set(plain_sources batch.cpp bucket.cpp compute.cpp engine.cpp kernel_optimizer.cpp packed.cpp parameters.cpp
  self_check.cpp workspace.cpp)
set(aten_sources runtime.cpp tensor/attention.cpp tensor/bucket_inputs.cpp tensor/bucketed.cpp
  tensor/fused_optimizer.cpp tensor/layers.cpp tensor/padded.cpp tensor/views.cpp)
if(TARGET torch_cuda)
  list(APPEND aten_sources cuda/gpu.cpp)
else()
  list(APPEND plain_sources cuda/no_gpu.cpp)
endif()

sweepmap_library(engine
  SOURCES ${plain_sources} ${aten_sources} ${kernel_sources}
  PUBLIC sweepmap::architecture
  PRIVATE torch OpenMP::OpenMP_CXX)
set_target_properties(sweepmap_engine PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${plain_sources} PROPERTIES UNITY_GROUP plain)
set_source_files_properties(${aten_sources} PROPERTIES UNITY_GROUP aten)
