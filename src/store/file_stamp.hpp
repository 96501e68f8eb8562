// Tells whether a file is still what was written, mostly without reading it.
#pragma once

#include <cstdint>
#include <string_view>

#include "common/files.hpp"
#include "common/json.hpp"

namespace sweepmap {

struct FileStamp {
  std::uint64_t bytes = 0;
  std::uint32_t crc32 = 0;
  std::int64_t modified = 0;  // Nanoseconds since 1970.
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileStamp, bytes, crc32, modified)

// Goes on from `crc`, the checksum of the bytes before.
std::uint32_t crc32_of(std::string_view bytes, std::uint32_t crc = 0);

FileStamp stamp_of(const fs::path& path);

// `quick` trusts a file whose size and time are as they were. `thorough` also finds what a disk has spoiled.
enum class Check { quick, thorough };

// A file that was only copied is intact, and its stamp gets the new time.
bool is_intact(const fs::path& path, FileStamp& stamp, Check check);

}  // namespace sweepmap
