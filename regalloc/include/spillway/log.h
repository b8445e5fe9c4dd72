// How much the allocator says about its work.
#pragma once

#include <cstdint>

namespace spillway {

enum class LogLevel : uint8_t {
  kPhases,     // a line for each phase
  kDecisions,  // also each attempt, and each spill, fill, move and repeat
};

}  // namespace spillway
