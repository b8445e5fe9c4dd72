// How Intel's assembler spells one instruction, where that differs from dump text and between generations.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "visa/asm/assembly.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

// Unique, and a name that the assembler accepts.
std::string AssemblyLabel(const Kernel& kernel, BlockId block);
// Follows a join or endif that names no block to skip to.
std::string LabelAfterJoin(BlockId block);
// Stands right before the `while` that ends the block, for a break or cont to name.
std::string LabelAtWhile(BlockId block);
constexpr bool NamesWhile(Opcode opcode) { return opcode == Opcode::kBreak || opcode == Opcode::kCont; }

// One line without its comment. A symbol is printed as 0.
absl::StatusOr<std::string> SpellInstruction(const Kernel& kernel, BlockId block, const Instruction& inst,
                                             const AssemblyOptions& options);

}  // namespace spillway::visa
