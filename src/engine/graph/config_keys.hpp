// The keys of config.json, as a family declares them. src/model has one of these that reads the file and one that
// writes it. `fallback` is transformers' default, for a key that the file leaves out.
#pragma once

#include <string>
#include <variant>

namespace sweepmap {

class ConfigKeys {
 public:
  using Constant = std::variant<bool, int, std::string>;
  static constexpr int largest_size = 1 << 24;
  static constexpr int most_layers = 1024;

  virtual ~ConfigKeys() = default;

  virtual void integer(const char* key, int& field, int fallback, int least, int most) = 0;
  // At least 0 and less than 1.
  virtual void fraction(const char* key, double& field, double fallback) = 0;
  // A key whose other values would compute something else with the same tensors.
  virtual void only(const char* key, const Constant& value) = 0;
  // Refuses the key's value unless the condition holds. `rule` follows "but": "it must divide dim, 768".
  virtual void require(const char* key, bool condition, const std::string& rule) = 0;

  void size(const char* key, int& field, int fallback) { integer(key, field, fallback, 1, largest_size); }
};

}  // namespace sweepmap
