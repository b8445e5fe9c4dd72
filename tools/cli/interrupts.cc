#include "tools/cli/interrupts.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <limits>
#include <thread>

namespace spillway::tools {
namespace {

constexpr int kProgramIsEnding = std::numeric_limits<int>::min();
constexpr size_t kMostChildren = 1024;

std::atomic<int> interrupt_delays = 0;  // negative once the program is ending
std::atomic<int> waiting_signal = 0;
std::array<std::atomic<pid_t>, kMostChildren> interruptible_groups = {};
static_assert(std::atomic<int>::is_always_lock_free, "a signal handler uses these");

void ActOnInterrupt() {
  const int signal = waiting_signal;
  if (signal == 0) return;
  for (const pid_t group : interruptible_groups) {
    if (group != 0) kill(-group, SIGKILL);
  }
  if (int none = 0; !interrupt_delays.compare_exchange_strong(none, kProgramIsEnding)) return;
  // Dying of the signal itself tells a shell to stop its script too.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void NoteInterrupt(int signal) {
  const int error = errno;
  waiting_signal = signal;
  ActOnInterrupt();
  errno = error;
}

}  // namespace

void HandleInterrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = NoteInterrupt;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

InterruptDelay::InterruptDelay() {
  if (interrupt_delays++ >= 0) return;
  // It is too late to start anything: another thread is ending the program.
  for (;;) pause();
}

InterruptDelay::~InterruptDelay() {
  --interrupt_delays;
  ActOnInterrupt();
}

KillOnInterrupt::KillOnInterrupt(pid_t group) {
  for (pid_t free = 0; !interruptible_groups[slot_].compare_exchange_strong(free, group); free = 0) {
    slot_ = (slot_ + 1) % kMostChildren;
    if (slot_ == 0) std::this_thread::yield();
  }
  ActOnInterrupt();
}

KillOnInterrupt::~KillOnInterrupt() { interruptible_groups[slot_] = 0; }

bool IsInterrupted() { return waiting_signal != 0; }

}  // namespace spillway::tools
