// makecontext gives a fiber its stack. Turns are passed with the compiler's own jumps, because swapcontext makes a
// system call, and a step passes millions of turns.
#include "tests/gpu/stand_in/threads.hpp"

#include <ucontext.h>

#include <array>
#include <stdexcept>

namespace sweepmap::stand_in {
namespace {

using Jump = std::array<void*, 5>;

// Not a power of two, or the tops of all stacks would share a few lines of the cache.
constexpr std::size_t stack_bytes = (32 << 10) + 320;

Jump host;
std::array<Jump, most_threads> fibers;
const std::function<void()>* body = nullptr;
int threads_done = 0;

// No caller may assume anything of these, as other fibers run before they return.
[[gnu::noipa]] void jump_to(Jump& to) { __builtin_longjmp(to.data(), 1); }

[[gnu::noipa]] void pass_turn(Jump& from, Jump& to) {
  if (__builtin_setjmp(from.data()) == 0) jump_to(to);
}

void serve_as_thread() {
  pass_turn(fibers[threadIdx.x], host);
  while (true) {
    (*body)();
    ++threads_done;
    wait_for_block();
  }
}

[[gnu::noipa]] void start_fiber() {
  ucontext_t context;
  ::getcontext(&context);
  context.uc_stack = {.ss_sp = new char[stack_bytes], .ss_size = stack_bytes};
  ::makecontext(&context, serve_as_thread, 0);
  if (__builtin_setjmp(host.data()) == 0) ::setcontext(&context);
}

}  // namespace

void wait_for_block() {
  Jump& own = fibers[threadIdx.x];
  pass_turn(own, threadIdx.x == 0 ? host : fibers[--threadIdx.x]);
}

void run_blocks(unsigned blocks, unsigned threads, const std::function<void()>& kernel) {
  body = &kernel;
  blockDim.x = static_cast<int>(threads);
  for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x) {
    if (fibers[threadIdx.x] == Jump{}) start_fiber();
  }
  for (blockIdx.x = static_cast<int>(blocks) - 1; blockIdx.x >= 0; --blockIdx.x) {
    for (threads_done = 0; threads_done == 0; ++barriers_passed) {
      threadIdx.x = blockDim.x - 1;
      pass_turn(host, fibers[threadIdx.x]);
    }
    if (threads_done == blockDim.x) continue;
    fibers = {};
    throw std::logic_error("some threads of a block missed a barrier");
  }
}

}  // namespace sweepmap::stand_in
