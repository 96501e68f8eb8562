sweepmap_library(spec
  SOURCES schedule.cpp spec.cpp
  PUBLIC sweepmap::settings nlohmann_json::nlohmann_json)
