// Removes the copies that IGC would have removed, had their variables been its own.
#pragma once

#include "tools/rewrite/program.h"

namespace spillway::rewrite {

// Within a block, the arithmetic that reads a copy reads its source instead, if nothing writes that meanwhile. The
// allocator drops copies of whole GRFs by itself, but vISA takes every element out of a vector with a copy.
void ForwardCopies(Program& program);

}  // namespace spillway::rewrite
