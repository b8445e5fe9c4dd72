#include "regalloc/log/log.h"

#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <utility>

namespace spillway::regalloc {
namespace {

spdlog::level::level_enum SpdlogLevelOf(LogLevel level) {
  return level == LogLevel::kPhases ? spdlog::level::info : spdlog::level::debug;
}

class CallbackSink : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  explicit CallbackSink(Log::Sink callback) : callback_(std::move(callback)) {}

 private:
  void sink_it_(const spdlog::details::log_msg& line) override {
    callback_(line.level == spdlog::level::info ? LogLevel::kPhases : LogLevel::kDecisions,
              {line.payload.data(), line.payload.size()});
  }
  void flush_() override {}

  Log::Sink callback_;
};

}  // namespace

Log::Log(const Sink& sink, LogLevel level) {
  if (!sink) return;
  logger_ = std::make_shared<spdlog::logger>("spillway", std::make_shared<CallbackSink>(sink));
  logger_->set_level(SpdlogLevelOf(level));
}

bool Log::IsOn(LogLevel level) const { return logger_->should_log(SpdlogLevelOf(level)); }

void Log::Write(LogLevel level, const std::string& line) const {
  logger_->log(SpdlogLevelOf(level), spdlog::string_view_t(line));
}

}  // namespace spillway::regalloc
