#include "hub/checksum.hpp"

#include <format>

#include "common/hash.hpp"

namespace sweepmap {
namespace {

std::string git_blob_id(std::string_view bytes) {
  return Sha1().add(std::format("blob {}", bytes.size()) + '\0').add(bytes).hex();
}

}  // namespace

bool Checksum::matches(std::string_view bytes) const {
  return kind == Kind::none || hex == (kind == Kind::sha256 ? sha256(bytes) : git_blob_id(bytes));
}

}  // namespace sweepmap
