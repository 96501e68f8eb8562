sweepmap_test_program(tokenizer_probe SOURCES tokenizer_probe.cpp LINK sweepmap::text sweepmap::common)
sweepmap_test(text SOURCES tokenizer_test.cpp LINK sweepmap::text sweepmap::common)
