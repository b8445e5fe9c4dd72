// Reads one instruction line of a dump.
#pragma once

#include <string_view>

#include "visa/ir/instruction.h"
#include "visa/text/scope.h"

namespace spillway::visa {

// `code` is the line up to its `//`, and `comment` what follows that. On failure, records an error in the scope.
bool ReadInstruction(std::string_view code, std::string_view comment, Scope& scope, Instruction& inst);

}  // namespace spillway::visa
