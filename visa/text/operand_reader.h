// Reads one operand of a dump.
#pragma once

#include "visa/ir/instruction.h"
#include "visa/text/scope.h"

namespace spillway::visa {

// These take the operand off the front of `text`. On failure they record an error in the scope.
bool ReadOperand(Cursor& text, Scope& scope, Operand& operand);
// The flag of a predicate or a condition modifier: `P1.0` or `f0.1`.
bool ReadFlag(Cursor& text, Scope& scope, Operand& flag);

}  // namespace spillway::visa
