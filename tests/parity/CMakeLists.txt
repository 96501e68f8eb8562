sweepmap_test_program(engine_probe SOURCES engine_probe.cpp LINK sweepmap::engine sweepmap::model sweepmap::common)
target_compile_options(engine_probe PRIVATE -O0)
sweepmap_test_program(tokenizer_probe SOURCES tokenizer_probe.cpp LINK sweepmap::text sweepmap::common)
