// libFuzzer's way in. FUZZ_TARGET names the parser, and FUZZ_FOLDER is a folder to write in.
#include <cstdint>

#include "tests/fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using sweepmap::environment_variable;
  sweepmap::feed(environment_variable("FUZZ_TARGET").value_or(""), {reinterpret_cast<const char*>(data), size},
                 environment_variable("FUZZ_FOLDER").value_or("."));
  return 0;
}
