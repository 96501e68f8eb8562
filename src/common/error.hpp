#pragma once

#include <format>
#include <stdexcept>
#include <utility>

namespace sweepmap {

// A mistake in a job, a data file, a model or the arguments: exit status 2.
// The message says where, what, and how to fix it.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(std::format_string<Args...> message, Args&&... args)
      : std::runtime_error(std::format(message, std::forward<Args>(args)...)) {}
};

}  // namespace sweepmap
