// Phase logging, in a form that keeps spdlog's headers out of the passes.
#pragma once

#include <string>

#include "regalloc/driver/options.h"
#include "visa/support/strings.h"

namespace spillway::regalloc {

void WriteLog(spdlog::logger& logger, const std::string& message);

template <typename... Parts>
void Log(const AllocOptions& options, const Parts&... parts) {
  if (options.logger != nullptr) WriteLog(*options.logger, Concat(parts...));
}

}  // namespace spillway::regalloc
