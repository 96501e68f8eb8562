find_package(ZLIB REQUIRED)
sweepmap_test(data SOURCES read_dataset_test.cpp rows_test.cpp LINK sweepmap::data sweepmap::text ZLIB::ZLIB)
