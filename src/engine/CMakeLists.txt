sweepmap_library(architecture SOURCES architecture.cpp)

set(kineto_LIBRARY unused)  # Torch warns if it cannot find its profiler as a library of its own; nothing here links it.
find_package(Torch REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

set(kernel_sources cpu/adamw.cpp cpu/attention.cpp cpu/norm.cpp cpu/product.cpp cpu/rows.cpp)
# What loops need in order to vectorise. Not -ffast-math: a NaN must stay a NaN.
set_source_files_properties(${kernel_sources} PROPERTIES
  COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math;-ffp-contract=fast")

sweepmap_library(engine
  SOURCES batch.cpp engine.cpp optimizer.cpp packed.cpp padded.cpp parameters.cpp runtime.cpp workspace.cpp
          ${kernel_sources}
  PUBLIC sweepmap::architecture
  PRIVATE torch OpenMP::OpenMP_CXX)
