// vISA lets an operand be as wide as it likes; the hardware gives it two GRFs, or four. This cuts instructions to fit.
#pragma once

#include "visa/lower/lowering.h"

namespace spillway::visa {

// Emits an arithmetic instruction as the fewest equal pieces that fit. A source that an early piece, or the first
// half of a piece, would overwrite is copied first.
void EmitSplit(Instruction inst, Lowering& in);

// The same for instructions that pass a value in the accumulator: each piece of `first` is at most one accumulator
// wide, and is followed by the same channels of `second`.
void EmitSplitPair(Instruction first, const Instruction& second, Lowering& in);

// Copies the statement's channels of `source` to a new variable, and gives the operand that reads them there.
Operand CopyOfSource(const Operand& source, Lowering& in);

}  // namespace spillway::visa
