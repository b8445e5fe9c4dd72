// A toy IR for a machine with four registers.
#pragma once

#include <vector>

#include "absl/status/statusor.h"

enum class Op { kConstant, kCopy, kAdd, kLess, kPrint, kLoad, kStore, kJump, kJumpIf, kReturn };

struct Inst {
  Op op;
  int result = -1;  // variables before allocation, and registers after it
  std::vector<int> sources = {};
  int number = 0;  // a constant, or the byte of the stack for a load or a store
};

struct Block {
  std::vector<Inst> code;       // it ends in a jump or a return
  std::vector<int> successors;  // of kJumpIf: where to go for true, and for false
};

struct Function {
  int variables = 0;
  std::vector<Block> blocks;
};

absl::StatusOr<Function> AllocateRegisters(const Function& function);
