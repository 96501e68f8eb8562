file(READ render.py render_script)
file(READ page.css page_style)
file(READ page.js page_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS render.py page.css page.js)
configure_file(embedded.hpp.in generated/analysis/embedded.hpp @ONLY)

# From logits to numbers.
set(reduction
  correlation.cpp data_map.cpp dynamics.cpp escape.cpp examples.cpp heuristics.cpp map_files.cpp metrics_csv.cpp
  predictions.cpp scores.cpp slices.cpp trends.cpp words.cpp)
# From numbers to what a reader sees. Optimising these would only lengthen the build.
set(presentation
  caption.cpp comparison.cpp conditions.cpp declaration.cpp map_figure.cpp map_sample.cpp overview.cpp page.cpp
  remarks.cpp renderer.cpp report.cpp report_folder.cpp selection.cpp slice_spec.cpp statistics.cpp summary.cpp
  summary_csv.cpp summary_figure.cpp sweep.cpp table.cpp table_layout.cpp trend_figure.cpp vega.cpp)
set_source_files_properties(${presentation} PROPERTIES COMPILE_OPTIONS -Og)

sweepmap_library(analysis SOURCES ${reduction} ${presentation} PUBLIC sweepmap::job PRIVATE sweepmap::store sweepmap::text)
target_include_directories(sweepmap_analysis PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
