// How many registers of a file a kernel needs whatever is spilled, counted without liveness.
#pragma once

#include "visa/ir/kernel.h"
#include "visa/support/bit_set.h"

namespace spillway::stress {

// In GRFs, flag registers or address words.
struct Demand {
  int operands = 0;     // of the instruction, with all that its indirect operands may reach
  int inputs = 0;       // that have no register yet
  int outputs = 0;      // the same
  int unspillable = 0;  // NoSpill and Output variables, and a return address
  int total = 0;        // of all variables
  RegisterSet named;    // the registers that declares and operands name
};

// With no instruction, it is the widest.
Demand DemandOn(const visa::Kernel& kernel, visa::File file, visa::InstId instruction = {});

int RowBytesOf(const visa::Kernel& kernel, visa::File file);

}  // namespace spillway::stress
