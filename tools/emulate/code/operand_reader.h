// Reads the operands of instructions other than messages.
#pragma once

#include "tools/emulate/code/cursor.h"
#include "tools/emulate/code/program.h"

namespace spillway::tools::emulate {

// `inst` has its opcode and size. What is not known fails the cursor.
Operand ReadOperand(Cursor& cursor, const Program& program, const Instruction& inst);

}  // namespace spillway::tools::emulate
