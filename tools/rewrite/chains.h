// Computes integers again where they are wanted, in place of keeping them through crowded code.
#pragma once

#include <optional>

#include "tools/rewrite/program.h"

namespace spillway::rewrite {

// The allocator repeats one statement, from sources that are alive anyway. This repeats whole chains, such as those of
// 64-bit addresses. A statement whose result then has no reader goes, and so has sunk to its uses. Nothing if no
// statement is repeated.
std::optional<Program> WithRepeatedChains(const Program& program, int grf_count);

}  // namespace spillway::rewrite
