// The sizes that a problem has on its machine, worked out without the allocator.
#pragma once

#include <vector>

#include "spillway/host.h"

namespace spillway::stress {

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
  bool has_moves = false;
};

std::vector<FileSizes> SizesOfFiles(const host::Machine& machine, const host::Problem& problem);
VariableSizes SizesOf(const host::Machine& machine, const host::Problem& problem, const host::Variable& variable);

// Whether some channels may be off, from the start or after a branch.
bool MayRunPartly(const host::Machine& machine, const host::Problem& problem);

// One past the last instruction of a block, and one past the last operand of an instruction.
int EndOfBlock(const host::Problem& problem, int block);
int EndOfInstruction(const host::Problem& problem, int instruction);

}  // namespace spillway::stress
