// Lines for the caller's logger, which are only put together if it wants them.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "spillway/log.h"
#include "visa/support/strings.h"

namespace spillway::regalloc {

class Log {
 public:
  using Sink = std::function<void(LogLevel, std::string_view)>;

  // With no sink it says nothing, and costs nothing.
  Log(Sink sink, LogLevel level) : sink_(std::move(sink)), level_(level) {}

  const Sink& sink() const { return sink_; }
  bool Wants(LogLevel level) const { return sink_ && level <= level_; }

  template <typename... Parts>
  void Phase(const Parts&... parts) const {
    if (Wants(LogLevel::kPhases)) Write(LogLevel::kPhases, Concat(parts...));
  }
  template <typename... Parts>
  void Decision(const Parts&... parts) const {
    if (Wants(LogLevel::kDecisions)) Write(LogLevel::kDecisions, Concat(parts...));
  }

 private:
  // An exception from the sink is dropped, since the library neither throws nor prints.
  void Write(LogLevel level, const std::string& line) const;

  Sink sink_;
  LogLevel level_;
};

}  // namespace spillway::regalloc
