find_package(ZLIB REQUIRED)
sweepmap_test(data SOURCES cache_file_test.cpp labels_test.cpp read_dataset_test.cpp rows_test.cpp
  LINK sweepmap::data sweepmap::text ZLIB::ZLIB)
