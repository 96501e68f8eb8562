sweepmap_test(common SOURCES common_test.cpp LINK sweepmap::common)
