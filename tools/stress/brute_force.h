// Says whether a small problem has an allocation, by trying every place.
//
// Whatever may be spilled is taken to be in memory between its instructions, so only operands, homes and the variables
// that keep their place need registers. Each of them takes whole registers.
#pragma once

#include "spillway/host.h"

namespace spillway::stress {

enum class Room : uint8_t { kEnough, kTooLittle, kUnknown };

// For one file. It is kUnknown only if the search runs out of patience.
Room FindRoom(const host::Machine& machine, const host::Problem& problem, int file);

}  // namespace spillway::stress
