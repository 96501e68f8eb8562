sweepmap_test(text SOURCES tokenizer_test.cpp LINK sweepmap::text sweepmap::common)
