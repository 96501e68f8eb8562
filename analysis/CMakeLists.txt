file(READ render.py render_script)
file(READ page.css page_style)
file(READ page.js page_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS render.py page.css page.js)
configure_file(embedded.hpp.in generated/analysis/embedded.hpp @ONLY)

sweepmap_library(analysis
  SOURCES
    # From logits to numbers.
    correlation.cpp data_map.cpp dynamics.cpp examples.cpp heuristics.cpp predictions.cpp scores.cpp selection.cpp
    slice_spec.cpp slices.cpp softmax.cpp statistics.cpp trends.cpp
    # What a report declares, and its tables.
    caption.cpp comparison.cpp declaration.cpp escape.cpp metrics_csv.cpp overview.cpp remarks.cpp summary.cpp
    summary_csv.cpp table.cpp table_layout.cpp words.cpp
    # Its figures, its page and its files.
    conditions.cpp map_figure.cpp map_files.cpp map_sample.cpp page.cpp renderer.cpp report.cpp report_folder.cpp
    report_keys.cpp summary_figure.cpp sweep.cpp trend_figure.cpp vega.cpp
  PUBLIC sweepmap::job
  PRIVATE sweepmap::store sweepmap::text)
set_target_properties(sweepmap_analysis PROPERTIES UNITY_BUILD_BATCH_SIZE 13)
target_include_directories(sweepmap_analysis PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
