sweepmap_library(spec
  SOURCES method_spec.cpp schedule.cpp spec.cpp
  PUBLIC sweepmap::graph sweepmap::settings nlohmann_json::nlohmann_json)
