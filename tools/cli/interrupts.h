// Ends the program on SIGINT, SIGTERM or SIGHUP, but only once its temporary files are gone.
//
// A signal belongs to the whole process, so this state does too.
#pragma once

#include <sys/types.h>

namespace spillway::tools {

// A signal that is ignored, as under nohup, stays so.
void HandleInterrupts();

// While any of these exists, an interrupt waits, and the last one to go then ends the program. Make one before a
// temporary file, and let it go after. A thread may hold only one.
class InterruptDelay {
 public:
  InterruptDelay();
  ~InterruptDelay();
  InterruptDelay(const InterruptDelay&) = delete;
  InterruptDelay& operator=(const InterruptDelay&) = delete;
};

// An interrupt, even one that is already waiting, kills this child, so that it need not wait long. 0 names none.
void KillOnInterrupt(pid_t child);

}  // namespace spillway::tools
