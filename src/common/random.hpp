// Every random draw is a pure function of a key (seed, purpose, position), so none depends on what ran before.
// These functions define stored results: changing one means raising the engine revision.
// Header-only and free of dependencies, because the engine uses it when built alone.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace sweepmap {

class RandomKey {
 public:
  constexpr RandomKey(std::uint64_t seed, std::string_view purpose) : state_(mix(seed)) { *this = with(purpose); }

  [[nodiscard]] constexpr RandomKey with(std::uint64_t position) const {
    RandomKey key = *this;
    key.state_ = mix(bits(position));
    return key;
  }

  [[nodiscard]] constexpr RandomKey with(std::string_view name) const {
    RandomKey key = with(name.size());
    for (const char c : name) key = key.with(static_cast<unsigned char>(c));
    return key;
  }

  // The index-th number of this key's SplitMix64 stream.
  [[nodiscard]] constexpr std::uint64_t bits(std::uint64_t index) const {
    return mix(state_ + (index + 1) * 0x9E3779B97F4A7C15ULL);
  }

  // In [0, bound). The modulo's bias is under bound / 2^64.
  [[nodiscard]] constexpr std::uint64_t below(std::uint64_t bound, std::uint64_t index) const {
    return bits(index) % bound;
  }

 private:
  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

// Not std::shuffle, whose result differs between standard libraries.
template <typename T>
void shuffle(std::vector<T>& items, RandomKey key) {
  for (std::size_t i = 0; i + 1 < items.size(); ++i) std::swap(items[i], items[i + key.below(items.size() - i, i)]);
}

}  // namespace sweepmap
