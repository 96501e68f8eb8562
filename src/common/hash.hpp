#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;
struct evp_md_st;

namespace sweepmap {

class Hash {
 public:
  Hash& add(std::string_view bytes);
  // Adds the length first, so that ("ab", "c") and ("a", "bc") differ.
  Hash& add_field(std::string_view bytes);
  // Ends the hash.
  std::string hex();

 protected:
  explicit Hash(const evp_md_st* algorithm);

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

struct Sha256 : Hash {
  Sha256();
};

// Only to check names that git gave.
struct Sha1 : Hash {
  Sha1();
};

inline std::string sha256(std::string_view bytes) { return Sha256().add(bytes).hex(); }

}  // namespace sweepmap
