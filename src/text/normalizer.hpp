#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "text/steps.hpp"

namespace sweepmap {

// Rewrites a text, which is valid UTF-8, by one step after another.
class Normalizer {
 public:
  explicit Normalizer(const std::vector<NormalizerStep>& steps);

  std::string operator()(std::string_view text) const;

 private:
  std::vector<std::function<std::string(std::string_view)>> steps_;
};

// `sought` is not empty.
std::string replace_all(std::string_view text, std::string_view sought, std::string_view replacement);

}  // namespace sweepmap
