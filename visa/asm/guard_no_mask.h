// The fused-EU workaround, for the code that allocation inserted.
//
// Two fused threads share an instruction stream, so in a block tagged NoMaskWA a thread with no active channel
// may still run NoMask instructions. A spill would then store garbage, and a fill would overwrite a register that
// the thread's real path needs. Each such instruction gets the predicate "some channel is on":
//
//   (W)             mov (1)  WAFlag f0.0:ud            borrow a flag register
//   (W)             mov (1)  f0.0:ud 0
//                   cmp (16) (eq)f0.0 null WAFlag WAFlag
//   (W&f0.0.any32h) ...                                any number of them, and other code that leaves f0 alone
//   (W)             mov (1)  f0.0:ud WAFlag
//
// The entry block and a function's return blocks are left alone. Channels are on there whenever they are on
// anywhere in the function, and the prologue and epilogue must run as a pair.
#pragma once

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

// The mask offset with which a NoMask instruction of a SIMD8 or SIMD16 kernel runs even while its EU is off.
inline constexpr int kAlwaysRunsOffset = 16;

// With `-fusedCallWA 1`, a thread with no channel on still makes a stack call for its partner. Its saves and
// restores have to run, so nothing in such a kernel is guarded.
bool CallsWhileEmpty(const Kernel& kernel);
// For such a kernel. It marks all inserted code: what saves a value may be a store in any earlier block, and that needs
// the fills and moves that lead up to it.
void MarkToRunAlways(Kernel& kernel);

absl::StatusOr<Kernel> GuardNoMask(Kernel kernel);

}  // namespace spillway::visa
