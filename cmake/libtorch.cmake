# Makes sweepmap_libtorch from the first LibTorch on CMAKE_PREFIX_PATH: conda's, the zip's, or a pip wheel's torch/.
# Not find_package(Torch), which insists on compiling CUDA code, and so on an nvcc that accepts the host's compiler.
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
cmake_path(GET TORCH_CPU_LIBRARY PARENT_PATH torch_libraries)
cmake_path(GET torch_libraries PARENT_PATH torch_root)

add_library(sweepmap_libtorch INTERFACE)
target_include_directories(sweepmap_libtorch SYSTEM INTERFACE
  ${torch_root}/include ${torch_root}/include/torch/csrc/api/include)
target_link_libraries(sweepmap_libtorch INTERFACE ${TORCH_CPU_LIBRARY} ${torch_libraries}/libc10.so)

set(libtorch_has_cuda OFF CACHE INTERNAL "")
if(EXISTS ${torch_libraries}/libtorch_cuda.so)
  set(libtorch_has_cuda ON CACHE INTERNAL "")
  # Releases before 2.10 have their version in the second.
  file(GLOB headers ${torch_root}/include/torch/headeronly/version.h ${torch_root}/include/torch/csrc/api/include/torch/version.h)
  set(torch_version "")
  foreach(header ${headers})
    file(STRINGS ${header} lines REGEX "#define TORCH_VERSION_(MAJOR|MINOR) ")
    string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
    list(APPEND torch_version ${numbers})
  endforeach()
  list(JOIN torch_version . torch_version)
  if(torch_version VERSION_LESS 2.10)
    message(FATAL_ERROR "The LibTorch in ${torch_root} is version ${torch_version}. With CUDA, sweepmap needs 2.10 or "
      "later, for matmuls from bf16 into fp32. Name a newer one, or leave SWEEPMAP_LIBTORCH empty.")
  endif()
  find_package(CUDAToolkit REQUIRED)
  target_include_directories(sweepmap_libtorch SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(sweepmap_libtorch INTERFACE
    ${torch_libraries}/libtorch_cuda.so ${torch_libraries}/libc10_cuda.so ${CMAKE_DL_LIBS})
  # A wheel or zip brings its own of these, which may be newer than the toolkit's.
  foreach(name cudart nvrtc)
    file(GLOB found ${torch_root}/../nvidia/*/lib/lib${name}.so.* ${torch_libraries}/lib${name}*.so.*)
    list(FILTER found EXCLUDE REGEX builtins)
    list(APPEND found CUDA::${name})
    list(GET found 0 library)
    target_link_libraries(sweepmap_libtorch INTERFACE ${library})
  endforeach()
endif()
