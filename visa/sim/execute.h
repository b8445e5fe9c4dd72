// Runs the instructions that leave the flow of control alone.
#pragma once

#include "visa/sim/machine.h"

namespace spillway::visa::sim {

// Any of the kinds below. It does nothing for the rest.
void RunStraightLine(Machine& machine, const Instruction& inst);

void RunArithmetic(Machine& machine, const Instruction& inst);
void RunDpas(Machine& machine, const Instruction& inst);
// Makes an event of what an arithmetic instruction is about to read.
void ShowReads(Machine& machine, const Instruction& inst);

// A send of the program's own: an event, with a response that depends only on how many events came before.
void RunMessage(Machine& machine, const Instruction& send);

// The barrier that it names is an event, and its workspace becomes undefined.
void RunSync(Machine& machine, const Instruction& inst);
// A send that allocation added. It does what its descriptor, header and mask say, whatever its comment claims.
void RunScratchMessage(Machine& machine, const Instruction& send);
void RunScratchIntrinsic(Machine& machine, const Instruction& inst);

}  // namespace spillway::visa::sim
