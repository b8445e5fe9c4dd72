// Assembly text, Spillway's or IGC's, as a list of instructions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/support/shell.h"

namespace spillway::testing {

struct ListedInstruction {
  std::string code;  // with single blanks, and without dependencies and `Compacted`
  std::string comment;
};

// Labels are left out.
std::vector<ListedInstruction> InstructionsIn(std::string_view listing);

}  // namespace spillway::testing
