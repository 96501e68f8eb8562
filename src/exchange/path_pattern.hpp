// Paths with placeholders, such as runs/seed{seed}/epoch{epoch}.npy.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/files.hpp"

namespace sweepmap::exchange {

using PatternValues = std::map<std::string, std::string>;

struct PatternMatch {
  fs::path path;
  PatternValues values;
};

// In the order that they first stand in.
std::vector<std::string> placeholders_of(const std::string& pattern);

// Sorted by path. A placeholder or * stands for part of one name; seed, epoch and step only for digits.
// Throws InputError if a name can be split in two ways.
std::vector<PatternMatch> find_matches(const std::string& pattern, const fs::path& under = {});

// Throws InputError for a placeholder without a value. No value can lead into another folder.
fs::path fill_pattern(const std::string& pattern, const PatternValues& values);

}  // namespace sweepmap::exchange
