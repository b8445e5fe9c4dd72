// How many registers of a file a kernel needs whatever is spilled, counted without liveness.
#pragma once

#include "visa/ir/kernel.h"
#include "visa/support/bit_set.h"

namespace spillway::stress {

// In GRFs, flag registers or address words.
struct Demand {
  int operands = 0;        // of the widest instruction, with all that its indirect operands may reach
  int widest = 0;          // of one operand or variable that has to be in registers
  int inputs = 0;          // that have no register yet
  int outputs = 0;         // the same
  int unspillable = 0;     // NoSpill and Output variables, and a return address
  int total = 0;           // of all variables
  int overrun = 0;         // the rows of the longest message that runs past a NoSpill variable
  bool has_homes = false;  // some variable is addressed, and so always comes back to one place
  RegisterSet named;       // the registers that declares and operands name
};

Demand DemandOn(const visa::Kernel& kernel, visa::File file);

int RowBytesOf(const visa::Kernel& kernel, visa::File file);

}  // namespace spillway::stress
