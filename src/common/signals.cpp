#include "common/signals.hpp"

#include <atomic>
#include <csignal>

namespace sweepmap {
namespace {

std::atomic<int> received = 0;

void receive(int signal) {
  int none = 0;
  received.compare_exchange_strong(none, signal);
}

}  // namespace

void catch_stop_signals(std::initializer_list<int> signals) {
  sigset_t caught;
  sigemptyset(&caught);
  for (const int signal : signals) {
    struct sigaction action{};
    action.sa_handler = receive;
    action.sa_flags = static_cast<int>(signal == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART);
    ::sigaction(signal, &action, nullptr);
    sigaddset(&caught, signal);
  }
  ::pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);
}

int stop_signal() { return received; }

}  // namespace sweepmap
