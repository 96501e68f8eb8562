#include "common/hash.hpp"

#include <openssl/evp.h>

#include <array>
#include <cstdint>
#include <format>
#include <span>
#include <stdexcept>

namespace sweepmap {

Sha256::Sha256() : Hash(EVP_sha256()) {}
Sha1::Sha1() : Hash(EVP_sha1()) {}

Hash::Hash(const EVP_MD* algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!context_ || EVP_DigestInit_ex(context_.get(), algorithm, nullptr) != 1) {
    throw std::runtime_error(std::format("OpenSSL offers no {}", EVP_MD_get0_name(algorithm)));
  }
}

Hash& Hash::add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
  return *this;
}

Hash& Hash::add_field(std::string_view bytes) {
  std::array<char, 8> length{};
  for (std::size_t i = 0; i < length.size(); ++i) length[i] = static_cast<char>(std::uint64_t{bytes.size()} >> (8 * i));
  return add({length.data(), length.size()}).add(bytes);
}

std::string Hash::hex() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_DigestFinal_ex(context_.get(), digest.data(), &size);
  std::string text;
  for (const unsigned char byte : std::span(digest).first(size)) text += std::format("{:02x}", byte);
  return text;
}

}  // namespace sweepmap
