// Python's pickle format, read as data. Where Python would import a name or call it, this only notes that down, so
// nothing in a file is ever run.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.hpp"

namespace sweepmap {

struct PickleObject {
  enum class Kind { other, integer, text, sequence, dictionary, name, call, persistent };

  Kind kind = Kind::other;
  std::int64_t integer = 0;
  std::string_view text;    // Of a name, what follows the module.
  std::string_view module;  // Of a name.
  // A sequence's items; a call's function and arguments; or what a persistent object is known by.
  std::vector<const PickleObject*> items;
  // Keys and values in turn, of a dictionary or of what a call makes. Objects may contain themselves.
  std::vector<const PickleObject*> entries;
};

class Pickle {
 public:
  // Reads one pickle off the front of `bytes`, into which its texts point. Throws InputError, naming `path`.
  Pickle(std::string_view& bytes, const fs::path& path);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  [[nodiscard]] const PickleObject& root() const { return *root_; }
  [[nodiscard]] const std::deque<PickleObject>& objects() const { return objects_; }

 private:
  std::deque<PickleObject> objects_;
  const PickleObject* root_;
};

}  // namespace sweepmap
