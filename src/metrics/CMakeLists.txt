sweepmap_library(metrics SOURCES confidence.cpp metrics.cpp predictions.cpp row_terms.cpp PUBLIC sweepmap::data)
