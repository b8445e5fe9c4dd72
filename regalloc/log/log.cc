#include "regalloc/log/log.h"

#include <exception>

namespace spillway::regalloc {

void Log::Write(LogLevel level, const std::string& line) const {
  try {
    sink_(level, line);
  } catch (...) {
    // What is no C++ exception, such as the cancellation of the thread, has to go on.
    if (!std::current_exception()) throw;
  }
}

}  // namespace spillway::regalloc
