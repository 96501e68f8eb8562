// What a sweep works out once from a dataset, for every trainer. The file is the SHA-256 of its contents, in
// hexadecimal, and then the contents.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "common/files.hpp"

namespace sweepmap {

template <typename T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

void write_cache_file(const fs::path& path, std::initializer_list<std::string_view> parts);

// Throws InputError, naming `path`, if the file is damaged.
std::string_view checked_contents(const MappedFile& file, const fs::path& path);

}  // namespace sweepmap
