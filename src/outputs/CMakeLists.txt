sweepmap_library(outputs
  SOURCES evidence.cpp matching.cpp npy.cpp output_file.cpp output_records.cpp row_matching.cpp
  PUBLIC sweepmap::store)
target_compile_options(sweepmap_outputs PRIVATE -O1)  # JSON is slow to optimise further, for little.
