#pragma once

#include <string>
#include <string_view>

namespace sweepmap {

struct Checksum {
  enum class Kind {
    none,
    sha256,
    git_blob,  // The SHA-1 by which git names a file's contents.
  };
  Kind kind = Kind::none;
  std::string hex;  // Lower-case.

  [[nodiscard]] bool matches(std::string_view bytes) const;
};

}  // namespace sweepmap
