// Each parser of ours as a function of bytes. It may return or throw InputError; anything else is a fault.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/files.hpp"

namespace sweepmap {

// Each has a folder of inputs in corpus/.
std::vector<std::string> fuzz_targets();

// `folder` is its own to write in.
void feed(const std::string& target, std::string_view bytes, const fs::path& folder);

}  // namespace sweepmap
