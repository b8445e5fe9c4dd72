// How many registers of a file a kernel needs whatever is spilled, counted without liveness.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::regalloc {

// In GRFs, flag registers or address words.
struct Demand {
  int operands = 0;     // of the widest instruction, with all that its indirect operands may reach
  int unspillable = 0;  // NoSpill and Output variables
  int total = 0;        // of all variables
};

Demand DemandOn(const visa::Kernel& kernel, visa::File file);

int RowBytesOf(const visa::Kernel& kernel, visa::File file);

}  // namespace spillway::regalloc
