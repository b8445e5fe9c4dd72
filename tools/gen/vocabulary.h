// The generator is written in the words of the IR. Only its own files include this.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::gen {

using namespace visa;  // NOLINT(google-build-using-namespace)
// The public API has types of these names too, which would otherwise be found as well.
using visa::Block, visa::Builtin, visa::Condition, visa::File, visa::Instruction, visa::Kernel, visa::MathFunction,
    visa::Opcode, visa::Operand, visa::Predicate, visa::Region, visa::Role, visa::SharedFunction, visa::Special,
    visa::Target, visa::Type, visa::Variable;

}  // namespace spillway::gen
