// The card that the stand-in pretends to be, and its memory. Told by the environment:
//   STAND_IN_CAPABILITY  such as 80 for an A100; by default 90
//   STAND_IN_GB          its memory, in 10^9 bytes; by default 80
// Nothing in this folder takes a lock, as the engine waits while autograd's thread works.
#pragma once

#include <cstddef>
#include <string>

namespace sweepmap::stand_in {

struct Card {
  int capability;
  std::size_t bytes;
  int multiprocessors;
  int shared_bytes;  // The most that a block can ask for.
};

const Card& card();
// The variable STAND_IN_ + name, or else the fallback.
std::string setting(const std::string& name, const std::string& fallback = "");

// False if the card has not that much left.
bool take_memory(std::size_t bytes);
void give_memory_back(std::size_t bytes);
std::size_t free_memory();

// The host can neither read nor write a device's address. The numbers lie at its shadow, and only while it is mapped.
void* reserve_addresses(std::size_t bytes);
// Returns how many they were.
std::size_t release_addresses(void* start);
void set_mapped(void* start, std::size_t bytes, bool is_mapped);
// Null unless so many bytes from there on are the device's.
void* shadow_of(const void* address, std::size_t bytes = 1);

}  // namespace sweepmap::stand_in
