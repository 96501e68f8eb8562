// A result that a GPU may still be working on. Asking for it waits, so ask after giving the GPU its next work.
#pragma once

#include <functional>
#include <utility>

namespace sweepmap {

template <typename T>
class Future {
 public:
  explicit Future(std::function<T()> wait) : wait_(std::move(wait)) {}
  explicit Future(T ready) : wait_([value = std::move(ready)] { return value; }) {}

  [[nodiscard]] T get() const { return wait_(); }

 private:
  std::function<T()> wait_;
};

}  // namespace sweepmap
