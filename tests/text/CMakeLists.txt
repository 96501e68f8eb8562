sweepmap_test_program(tokenizer_probe SOURCES tokenizer_probe.cpp LINK sweepmap::text sweepmap::common)
