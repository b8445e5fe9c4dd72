// The machines that problems are tested on, and the sizes that a problem has on one.
#pragma once

#include <vector>

#include "spillway/host.h"

namespace spillway::testing {

enum class MachineKind : uint8_t { kIntel, kGfx10, kScalar };

// DG2, GFX10, or a machine without SIMD. That has 24 `int` registers of 4 bytes and 12 `float` ones of 8, which spill
// to memory, and 4 `cond` registers of a byte, which spill to `int` and have no move.
const host::Machine& MachineOf(MachineKind kind);

struct FileSizes {
  host::FileSettings settings;
  int register_bytes = 0;
  int registers = 0;
  int unit_bits = 8;

  int register_units() const { return 8 * register_bytes / unit_bits; }
};

struct VariableSizes {
  int file = 0;
  int bytes = 0;
  int alignment = 1;  // in registers
  bool follows_thread = false;
};

std::vector<FileSizes> SizesOfFiles(const host::Machine& machine, const host::Problem& problem);
VariableSizes SizesOf(const host::Machine& machine, const host::Problem& problem, const host::Variable& variable);

// One past the last instruction of a block, and one past the last operand of an instruction.
int EndOfBlock(const host::Problem& problem, int block);
int EndOfInstruction(const host::Problem& problem, int instruction);

}  // namespace spillway::testing
