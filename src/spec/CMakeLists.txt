sweepmap_library(spec
  SOURCES schedule.cpp spec.cpp
  PUBLIC sweepmap::data nlohmann_json::nlohmann_json)
