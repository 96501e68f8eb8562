find_package(yaml-cpp REQUIRED)
sweepmap_library(job
  SOURCES assignment.cpp axis.cpp bundled.cpp catalog.cpp dataset_keys.cpp download_keys.cpp grid.cpp job.cpp
    job_schema.cpp layers.cpp methods.cpp names.cpp resolved_job.cpp schema_parts.cpp setting_reader.cpp settings_builder.cpp stages.cpp
    tune.cpp yaml.cpp yaml_screen.cpp
  PUBLIC sweepmap::settings nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp)
set_target_properties(sweepmap_job PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(sweepmap_job PRIVATE -O1)  # Nothing here is hot, and tables of JSON are slow to optimise.
