// Surface and sampler variables. One that was just set to a constant is folded into the messages that use it.
#pragma once

#include <string_view>

#include "visa/lower/lowering.h"

namespace spillway::visa {

// What a surface or sampler operand stands for: an immediate where it is known. With 64-bit descriptors it is the
// address of a state, and may come with an index: `(V1, 2)` or `V1(0,0)<0;1,0>[2]`.
Operand ReadState(std::string_view word, Lowering& in);

// Notes what a `movs` leaves in its destination.
void NoteStateMove(const Instruction& move, Lowering& in);

// Drops the moves of constants to states that nothing reads, because every use was folded.
void DropFoldedStateMoves(Lowering& in);

}  // namespace spillway::visa
