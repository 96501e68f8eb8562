sweepmap_library(settings
  SOURCES method_settings.cpp setting.cpp setting_table.cpp setting_values.cpp
  PUBLIC sweepmap::metrics nlohmann_json::nlohmann_json)
target_compile_options(sweepmap_settings PRIVATE -O1)  # Nothing here is hot, and the table is slow to optimise.
