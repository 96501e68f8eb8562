sweepmap_test(spec SOURCES schedule_test.cpp LINK sweepmap::spec)
