// An instruction in the syntax of Intel's assembler, with what IGC's comment says about it.
#pragma once

#include <optional>
#include <string_view>

#include "visa/ir/kernel.h"

namespace spillway::visa {

struct ListedInstruction {
  // An opcode that we do not know reads as `mov`, and every message as a split send.
  Instruction inst;
  std::string_view label;  // where a branch takes its channels
  std::string_view spilled_name;
  bool uses_scratch = false;
  int added_offset = 0;
  // Why it cannot be read, and the part of the line to blame. Both are empty on success.
  std::string_view cause;
  std::string_view blamed;
};

ListedInstruction ReadListedInstruction(std::string_view code, std::string_view comment, const Kernel& kernel);

// The byte that `[3x64]` or `[3*64]` stands for.
std::optional<int> ParseSlot(std::string_view text);

}  // namespace spillway::visa
