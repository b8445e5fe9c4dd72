// How Intel's assembler spells physical operands.
#pragma once

#include <string>

#include "visa/ir/kernel.h"

namespace spillway::visa {

// `r5.3`, `f1.0`, `a0.2` or `cr0.0`: no region and no type.
std::string SpellRegister(const Kernel& kernel, const Operand& operand);

// `r5` or `null`: an operand of a message or a dpas.
std::string SpellRow(const Kernel& kernel, const Operand& operand);

// An operand of an ALU instruction, with its modifiers, region and type.
std::string SpellOperand(const Kernel& kernel, const Instruction& inst, Port port);

}  // namespace spillway::visa
