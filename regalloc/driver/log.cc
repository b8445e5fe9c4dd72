#include "regalloc/driver/log.h"

#include <spdlog/logger.h>

namespace spillway::regalloc {

void WriteLog(spdlog::logger& logger, const std::string& message) {
  logger.log(spdlog::level::info, spdlog::string_view_t(message));
}

}  // namespace spillway::regalloc
