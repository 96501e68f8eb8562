if(libtorch_has_cuda)
  sweepmap_test_program(compile_kernels SOURCES compile_kernels.cpp LINK sweepmap::engine)
endif()
