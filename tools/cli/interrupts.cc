#include "tools/cli/interrupts.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

namespace spillway::tools {
namespace {

std::atomic<int> interrupt_delays = 0;
std::atomic<int> waiting_signal = 0;
std::atomic<pid_t> interruptible_child = 0;
static_assert(std::atomic<int>::is_always_lock_free, "a signal handler uses these");

void ActOnInterrupt() {
  const int signal = waiting_signal;
  if (signal == 0) return;
  if (const pid_t child = interruptible_child; child != 0) kill(child, SIGKILL);
  if (interrupt_delays != 0) return;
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

void EndDelay() {
  --interrupt_delays;
  ActOnInterrupt();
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
  ++interrupt_delays;
  if (waiting_signal == 0) return;
  // It is too late to start anything. If this does not end the program, another thread soon will.
  EndDelay();
  for (;;) pause();
}

InterruptDelay::~InterruptDelay() { EndDelay(); }

void KillOnInterrupt(pid_t child) {
  interruptible_child = child;
  ActOnInterrupt();
}

}  // namespace spillway::tools
