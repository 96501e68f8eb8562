sweepmap_test(engine
  SOURCES bucketed_test.cpp compute_test.cpp dropout_test.cpp engine_test.cpp optimizer_test.cpp paths_test.cpp matmul_test.cpp
  LINK sweepmap::engine)
