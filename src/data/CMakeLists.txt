find_package(PkgConfig REQUIRED)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
sweepmap_library(data
  SOURCES cache_file.cpp columns.cpp dataset.cpp label_reader.cpp labels.cpp lines.cpp
    overlap.cpp overlap_file.cpp read_dataset.cpp row_list.cpp selection.cpp table.cpp token_file.cpp
  PUBLIC sweepmap::common
  PRIVATE sweepmap::text ZLIB::ZLIB PkgConfig::UTF8PROC)
