#include "tests/gpu/stand_in/card.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <map>
#include <new>
#include <stdexcept>

namespace sweepmap::stand_in {
namespace {

std::size_t memory_taken = 0;

// Their sizes, by their starts. LibTorch still frees memory while the program ends, so this is never destroyed.
std::map<const char*, std::size_t>& reservations() {
  static auto* const all = new std::map<const char*, std::size_t>;
  return *all;
}

// Whole pages, with some to spare.
std::size_t distance_to_shadow(std::size_t bytes) { return ((bytes >> 21) + 1) << 21; }

double number_setting(const std::string& name, const std::string& fallback) {
  const std::string text = setting(name, fallback);
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (*end == '\0' && number > 0) return number;
  throw std::invalid_argument("STAND_IN_" + name + " must be a number, such as " + fallback + ", but is '" + text +
                              "'");
}

}  // namespace

std::string setting(const std::string& name, const std::string& fallback) {
  const char* value = std::getenv(("STAND_IN_" + name).c_str());
  return value != nullptr ? value : fallback;
}

const Card& card() {
  static const Card chosen = [] {
    // Multiprocessors and shared memory of the V100, T4, A100 and H100. Any other is taken for an L40.
    const std::map<int, std::pair<int, int>> known{
        {70, {80, 98304}}, {75, {40, 65536}}, {80, {108, 166912}}, {90, {132, 232448}}};
    const auto capability = static_cast<int>(number_setting("CAPABILITY", "90"));
    const auto [multiprocessors, shared] = known.contains(capability) ? known.at(capability) : std::pair{142, 101376};
    return Card{capability, static_cast<std::size_t>(number_setting("GB", "80") * 1e9), multiprocessors, shared};
  }();
  return chosen;
}

bool take_memory(std::size_t bytes) {
  if (bytes > free_memory()) return false;
  memory_taken += bytes;
  return true;
}

void give_memory_back(std::size_t bytes) { memory_taken -= bytes; }

std::size_t free_memory() { return card().bytes - memory_taken; }

void* reserve_addresses(std::size_t bytes) {
  void* start =
      ::mmap(nullptr, distance_to_shadow(bytes) + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  reservations()[static_cast<char*>(start)] = bytes;
  return start;
}

std::size_t release_addresses(void* start) {
  const std::size_t bytes = reservations().at(static_cast<char*>(start));
  reservations().erase(static_cast<char*>(start));
  ::munmap(start, distance_to_shadow(bytes) + bytes);
  return bytes;
}

void set_mapped(void* start, std::size_t bytes, bool is_mapped) {
  void* shadow = shadow_of(start, bytes);
  if (!is_mapped) ::madvise(shadow, bytes, MADV_DONTNEED);
  if (::mprotect(shadow, bytes, is_mapped ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) throw std::bad_alloc();
}

void* shadow_of(const void* address, std::size_t bytes) {
  const auto* first = static_cast<const char*>(address);
  const auto after = reservations().upper_bound(first);
  if (after == reservations().begin()) return nullptr;
  const auto [start, size] = *std::prev(after);
  if (static_cast<std::size_t>(first - start) + bytes > size) return nullptr;
  return const_cast<char*>(first) + distance_to_shadow(size);
}

}  // namespace sweepmap::stand_in
