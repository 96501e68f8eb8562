# Makes sweepmap_libtorch from the first LibTorch on CMAKE_PREFIX_PATH: conda's, the zip's, or a pip wheel's torch/.
# Not find_package(Torch), which insists on compiling CUDA code, and so on an nvcc that accepts the host's compiler.
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
cmake_path(GET TORCH_CPU_LIBRARY PARENT_PATH torch_libraries)
cmake_path(GET torch_libraries PARENT_PATH torch_root)

add_library(sweepmap_libtorch INTERFACE)
target_include_directories(sweepmap_libtorch SYSTEM INTERFACE
  ${torch_root}/include ${torch_root}/include/torch/csrc/api/include)
target_link_libraries(sweepmap_libtorch INTERFACE ${TORCH_CPU_LIBRARY} ${torch_libraries}/libc10.so)

set(libtorch_has_cuda OFF)
if(EXISTS ${torch_libraries}/libtorch_cuda.so)
  set(libtorch_has_cuda ON)
  find_package(CUDAToolkit REQUIRED)
  target_include_directories(sweepmap_libtorch SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
  # A wheel or zip brings its own runtime, which may be newer than the toolkit's.
  file(GLOB runtimes ${torch_root}/../nvidia/*/lib/libcudart.so.* ${torch_libraries}/libcudart*.so.*)
  list(APPEND runtimes CUDA::cudart)
  list(GET runtimes 0 runtime)
  target_link_libraries(sweepmap_libtorch INTERFACE
    ${torch_libraries}/libtorch_cuda.so ${torch_libraries}/libc10_cuda.so ${runtime})
endif()
