// The steps of LowerForAssembly that cannot fail.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::visa {

// Removes the pseudo instructions that only inform liveness: kills, lifetime ends and artificial uses.
Kernel DropMarkers(const Kernel& kernel);

// Gives every word of a0 a harmless address, in a kernel that has a source with an address for each channel.
//
// The machine checks the addresses of disabled channels too, and a masked write leaves those as they were. So a0 is
// zeroed wherever its contents are unknown: at entry, and after a stack call.
void ZeroAddresses(Kernel& kernel);

// Makes the copy of the thread header that an allocated kernel takes for granted.
//
// Code reads r0 through `R0_Copy0`. If that has another register, a kernel must fill it first of all.
// A function finds the copy where its caller left it.
Kernel CopyR0(Kernel kernel);

// Makes the thread wait for each fence.
//
// A dump leaves a fence's response unread, so no scoreboard would wait for it, and a barrier could be signalled or the
// thread could end before the fence is complete. Each fence is followed by a read:
//
//   (W) mov (8) null:ud RESPONSE:ud
void WaitForFences(Kernel& kernel);

// The instructions with which code steers round the faults that a target lists.
//
//   kClearAccumulatorAtEnd   (W) mov (16) acc0.0:f 0        before the message that ends the thread
//   kCselBeforeEnd           a word and a float csel        in the same place, with more than 128 GRFs
//   kCselBeforeDivergence    a word csel                    before a branch or a response that only some channels take
//
// Such a csel selects r1 into itself. It changes nothing, but displaces the sources that its pipe keeps from the last
// instruction, which could otherwise be taken for newer contents of their registers.
void AddWorkarounds(Kernel& kernel);

}  // namespace spillway::visa
