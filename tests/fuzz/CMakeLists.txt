add_library(fuzz_targets STATIC targets.cpp)
target_link_libraries(fuzz_targets PUBLIC sweepmap::analysis sweepmap::cluster sweepmap::exchange sweepmap::model sweepmap::text)
target_compile_options(fuzz_targets PRIVATE -O0)
sweepmap_test(fuzz SOURCES corpus_test.cpp LINK fuzz_targets)

# Only fuzz.sh builds it, with Clang.
sweepmap_test_program(fuzzer SOURCES fuzzer.cpp LINK fuzz_targets -fsanitize=fuzzer)
set_target_properties(fuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
