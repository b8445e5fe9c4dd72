// Logging through spdlog, in a form that keeps its headers out of the passes.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "spillway/log.h"
#include "visa/support/strings.h"

namespace spdlog {
class logger;
}

namespace spillway::regalloc {

class Log {
 public:
  using Sink = std::function<void(LogLevel, std::string_view)>;

  // With no sink it says nothing, and costs nothing.
  Log(const Sink& sink, LogLevel level);

  bool Wants(LogLevel level) const { return logger_ != nullptr && IsOn(level); }

  template <typename... Parts>
  void Phase(const Parts&... parts) const {
    if (Wants(LogLevel::kPhases)) Write(LogLevel::kPhases, Concat(parts...));
  }
  template <typename... Parts>
  void Decision(const Parts&... parts) const {
    if (Wants(LogLevel::kDecisions)) Write(LogLevel::kDecisions, Concat(parts...));
  }

 private:
  bool IsOn(LogLevel level) const;
  void Write(LogLevel level, const std::string& line) const;

  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace spillway::regalloc
