// How Intel's assembler spells one instruction, where that differs from dump text and between generations.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "visa/asm/assembly.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

// The instruction set's generation, as far as syntax depends on it.
enum class Dialect : uint8_t {
  kXeLp,   // no LSC messages
  kXeHpg,  // a send states the length of src1, and a call can take an absolute address
  kXeHpc,  // 64-byte GRFs and later: no AccWrEn, and no predicate groups
};

Dialect DialectOf(const Target& target);

// Unique, and a name that the assembler accepts.
std::string AssemblyLabel(const Kernel& kernel, BlockId block);
// Follows a join or endif that names no block to skip to.
std::string LabelAfterJoin(BlockId block);

// One line without its comment. A symbol is printed as 0.
absl::StatusOr<std::string> SpellInstruction(const Kernel& kernel, BlockId block, const Instruction& inst,
                                             const AssemblyOptions& options);

}  // namespace spillway::visa
