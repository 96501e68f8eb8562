sweepmap_library(exchange
  SOURCES
    # Ways out.
    destination.cpp export.cpp export_dynamics.cpp export_model.cpp export_predictions.cpp export_region.cpp
    run_choice.cpp
    # Ways in.
    evidence.cpp import.cpp import_grid.cpp matching.cpp npy.cpp output_file.cpp output_records.cpp path_pattern.cpp
  PUBLIC sweepmap::common
  PRIVATE sweepmap::analysis sweepmap::store sweepmap::version)
set_target_properties(sweepmap_exchange PROPERTIES UNITY_BUILD_BATCH_SIZE 7)
target_compile_options(sweepmap_exchange PRIVATE -O1)  # JSON is slow to optimise further, for little.
