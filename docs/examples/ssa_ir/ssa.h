// A small IR in SSA form, for a machine with six registers and two-address arithmetic.
#pragma once

#include <vector>

#include "absl/status/statusor.h"

// kSubtract overwrites its first source. A call takes r0 and r1, gives r0, and keeps r3 to r5. kShift takes its count
// in r1, and overwrites r2.
enum class Op { kConstant, kSubtract, kShift, kCall, kPrint, kMove, kLoad, kStore, kJump, kJumpIf, kReturn };

struct Inst {
  Op op;
  int result = -1;  // values before allocation, and registers after it
  std::vector<int> sources = {};
  int number = 0;  // a constant, or the byte of the stack for a load or a store
};

struct Phi {
  int result;
  std::vector<std::pair<int, int>> inputs;  // a block, and the value that comes from it
};

struct Block {
  std::vector<Phi> phis;
  std::vector<Inst> code;       // it ends in a jump or a return
  std::vector<int> successors;  // of kJumpIf: where to go for a positive value, and for any other
};

struct Function {
  int values = 0;
  std::vector<Block> blocks;
};

// The result has no phis.
absl::StatusOr<Function> AllocateRegisters(const Function& function);
