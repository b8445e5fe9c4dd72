// Reads the operands of `send` and `sendg`.
#pragma once

#include "tools/emulate/code/cursor.h"
#include "tools/emulate/code/program.h"

namespace spillway::tools::emulate {

// `name` is as `send.ugm`. The comment is the only place in which `sendg` has the length of its response. What is not
// known fails the cursor.
Message ReadMessage(Cursor& cursor, std::string_view name, std::string_view comment, int lanes,
                    const visa::Target& target);

}  // namespace spillway::tools::emulate
