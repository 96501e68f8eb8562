sweepmap_library(spec
  SOURCES schedule.cpp spec.cpp
  PUBLIC sweepmap::graph sweepmap::settings nlohmann_json::nlohmann_json)
