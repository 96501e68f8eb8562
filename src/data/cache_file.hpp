// What a sweep works out once from a dataset, for every trainer. The file is the SHA-256 of its contents, in
// hexadecimal, and then the contents.
#pragma once

#include <initializer_list>
#include <string_view>

#include "common/bytes.hpp"
#include "common/files.hpp"

namespace sweepmap {

void write_cache_file(const fs::path& path, std::initializer_list<std::string_view> parts);

// Throws InputError, naming `path`, if the file is damaged.
std::string_view checked_contents(const MappedFile& file, const fs::path& path);

}  // namespace sweepmap
