// Takes one file out of a zip, tar or tar.gz. The caller says where it goes: no name in an archive ever becomes a path,
// and no link is made or followed, so an archive cannot write anywhere else.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace sweepmap {

// Of a member, and of all that a tar holds, since that is unpacked on the way.
constexpr std::int64_t most_unpacked_bytes = 8'000'000'000;

struct Unpacking {
  std::filesystem::path archive;
  std::string name;  // The archive's, for messages.
  std::string member;
  std::filesystem::path target;
  std::int64_t most_bytes = most_unpacked_bytes;
};

bool is_archive(const std::filesystem::path& file);

// The target appears only when whole. Throws InputError if the archive is damaged or too large, or does not hold the
// member exactly once as an ordinary file; and std::system_error if the target cannot be written.
void unpack(const Unpacking& request);

}  // namespace sweepmap
