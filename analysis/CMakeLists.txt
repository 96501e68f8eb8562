sweepmap_library(analysis
  SOURCES
    comparison.cpp declaration.cpp escape.cpp examples.cpp heuristics.cpp metrics_csv.cpp predictions.cpp remarks.cpp
    report.cpp scores.cpp selection.cpp slice_spec.cpp slices.cpp statistics.cpp summary.cpp sweep.cpp table.cpp
    table_layout.cpp words.cpp
  PUBLIC sweepmap::job
  PRIVATE sweepmap::store sweepmap::text)
