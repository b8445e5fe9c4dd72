// The read conflicts of an allocated kernel, by its target's stall model (visa/target/stalls.h).
//
// The count runs through the instructions in layout order, before any scheduling.
#pragma once

#include "visa/flow/loops.h"
#include "visa/ir/kernel.h"
#include "visa/target/stalls.h"

namespace spillway::visa {

// A ConflictCounter must not be shown markers, which become no machine instruction.
// Only physical operands count.
InstructionReads ReadsOf(const Instruction& inst, int grf_bytes);

int BankConflicts(const Kernel& kernel);
// Each conflict counts as often as its block is expected to run.
double WeightedBankConflicts(const Kernel& kernel, const LoopForest& loops);

}  // namespace spillway::visa
