// Tells spills and fills from accesses to private memory, and finds their places in scratch.
#pragma once

#include <optional>

#include "tools/emulate/code/program.h"

namespace spillway::tools::emulate {

// For each block message to scratch, its first byte if that is the same on every path.
IdVector<MessageId, std::optional<int64_t>> KnownScratchOffsets(const Program& program);

// A spill or fill is a NoMask block message to scratch that lies beyond the private memory at its start. Where the
// place is not known, the caching tells: IGC asks for one for private memory.
void MarkSpills(Program& program, Bytes private_bytes);

}  // namespace spillway::tools::emulate
