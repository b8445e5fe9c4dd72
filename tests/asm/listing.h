// Assembly text, Spillway's or IGC's, as a list of instructions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#define REQUIRE_PROGRAM(name) \
  if (!::spillway::testing::HasProgram(name)) GTEST_SKIP() << (name) << " is absent"

namespace spillway::testing {

struct ListedInstruction {
  std::string code;  // with single blanks, and without dependencies and `Compacted`
  std::string comment;
};

// Labels are left out.
std::vector<ListedInstruction> InstructionsIn(std::string_view listing);

bool HasProgram(std::string_view name);

}  // namespace spillway::testing
