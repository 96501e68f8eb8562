#include "hub/checksum.hpp"

#include <openssl/evp.h>

#include <array>
#include <format>
#include <memory>
#include <stdexcept>

#include "common/sha256.hpp"

namespace sweepmap {
namespace {

std::string git_blob_id(std::string_view bytes) {
  const std::string header = std::format("blob {}", bytes.size()) + '\0';
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::array<unsigned char, 20> digest{};
  if (!context || EVP_DigestInit_ex(context.get(), EVP_sha1(), nullptr) != 1 ||
      EVP_DigestUpdate(context.get(), header.data(), header.size()) != 1 ||
      EVP_DigestUpdate(context.get(), bytes.data(), bytes.size()) != 1 ||
      EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL cannot compute SHA-1");
  }
  std::string hex;
  for (const unsigned char byte : digest) hex += std::format("{:02x}", byte);
  return hex;
}

}  // namespace

bool Checksum::matches(std::string_view bytes) const {
  return kind == Kind::none || hex == (kind == Kind::sha256 ? sha256(bytes) : git_blob_id(bytes));
}

bool is_hex(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace sweepmap
