// What crosses the edges of a kernel or a function: its entry, its exits and its stack calls.
//
// Code that follows the ABI meets the least helpful caller and callee that the ABI allows. For code that does not yet,
// the simulator itself keeps the registers across a call.
#pragma once

#include <cstdint>

#include "visa/sim/machine.h"

namespace spillway::visa::sim {

// Starts the run in `unit`. A function will return to `return_address`.
void EnterProgram(Machine& machine, const Unit& unit, uint64_t return_address);

// The event of the stack call that ends `block`.
void ShowCall(Machine& machine, const Instruction& call, BlockId block);
// Stands in for a callee whose code is not known.
void RunOpaqueCallee(Machine& machine);
void EnterCallee(Machine& machine, const Unit& callee);

// The events of an EOT, and of a function's return.
void ShowExit(Machine& machine);
void ShowReturn(Machine& machine);
void LeaveCallee(Machine& machine);

}  // namespace spillway::visa::sim
