find_package(yaml-cpp REQUIRED)
sweepmap_library(job
  SOURCES assignment.cpp axis.cpp catalog.cpp grid.cpp job.cpp names.cpp resolved_job.cpp setting_table.cpp yaml.cpp
  PUBLIC sweepmap::data nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp)

# The programs find their configs at the place where an installation has them.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/sweepmap)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/share/sweepmap/configs SYMBOLIC)
