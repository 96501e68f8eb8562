sweepmap_test(text SOURCES template_test.cpp tokenizer_test.cpp LINK sweepmap::text sweepmap::common)
