sweepmap_test(model SOURCES config_test.cpp weights_test.cpp LINK sweepmap::model sweepmap::common)
