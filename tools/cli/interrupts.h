// Ends the program on SIGINT, SIGTERM or SIGHUP, but only once its temporary files are gone.
//
// A signal belongs to the whole process, so this state does too.
#pragma once

#include <sys/types.h>

#include <cstddef>

namespace spillway::tools {

// A signal that is ignored, as under nohup, stays so.
void HandleInterrupts();

// While any of these exists, an interrupt waits, and the last one to go then ends the program. Make one before a
// temporary file, and let it go after.
class InterruptDelay {
 public:
  InterruptDelay();
  ~InterruptDelay();
  InterruptDelay(const InterruptDelay&) = delete;
  InterruptDelay& operator=(const InterruptDelay&) = delete;
};

// While it exists, an interrupt, even one that is already waiting, kills a process group, so that it need not wait
// long.
class KillOnInterrupt {
 public:
  explicit KillOnInterrupt(pid_t group);
  ~KillOnInterrupt();
  KillOnInterrupt(const KillOnInterrupt&) = delete;
  KillOnInterrupt& operator=(const KillOnInterrupt&) = delete;

 private:
  size_t slot_ = 0;
};

// Whether an interrupt is waiting.
bool IsInterrupted();

}  // namespace spillway::tools
