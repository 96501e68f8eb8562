sweepmap_library(model
  SOURCES config.cpp safetensors.cpp save_weights.cpp weights.cpp
  PUBLIC sweepmap::graph
  PRIVATE sweepmap::common nlohmann_json::nlohmann_json)
