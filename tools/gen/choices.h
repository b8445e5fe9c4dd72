// Random choices among all that the IR can say, for the generator and the editor.
#pragma once

#include "tools/gen/vocabulary.h"
#include "visa/ir/instruction.h"
#include "visa/support/random.h"

namespace spillway::gen {

// Every opcode that computes a destination from sources.
Opcode AnyArithmetic(Random& random);
// Every type that a register can have.
Type AnyStoredType(Random& random);
Condition AnyCondition(Random& random);
// Of any type, packed vectors included.
Operand AnyConstant(Random& random);
Operand AnySpecialRegister(Random& random);
// Gives a source a region that `lanes` channels can use, in any of the spellings.
Operand WithAnyRegion(const Operand& source, int lanes, Random& random);
// Sets the math function, the truth table or the form, for an opcode that has one.
void ChooseFunction(Instruction& inst, Random& random);
Precisions AnyPrecisions(Random& random);

}  // namespace spillway::gen
