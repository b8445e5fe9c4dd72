// The machines that problems are tested on.
#pragma once

#include "tools/stress/problem_sizes.h"

namespace spillway::testing {

enum class MachineKind : uint8_t { kIntel, kGfx10, kScalar };

// DG2, GFX10, or a machine without SIMD. That has 24 `int` registers of 4 bytes and 12 `float` ones of 8, which spill
// to memory, and 4 `cond` registers of a byte, which spill to `int` and have no move.
const host::Machine& MachineOf(MachineKind kind);

using stress::EndOfBlock;
using stress::EndOfInstruction;
using stress::FileSizes;
using stress::MayRunPartly;
using stress::SizesOf;
using stress::SizesOfFiles;
using stress::VariableSizes;

}  // namespace spillway::testing
