find_package(yaml-cpp REQUIRED)
sweepmap_library(job
  SOURCES assignment.cpp axis.cpp catalog.cpp grid.cpp job.cpp names.cpp resolved_job.cpp setting_table.cpp yaml.cpp
  PUBLIC sweepmap::data nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp)
