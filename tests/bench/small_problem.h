// A function of 20 instructions that fits, as a JIT for a machine without SIMD meets them.
#pragma once

#include "spillway/host.h"

namespace spillway::testing {

// Four instructions set a loop up, thirteen are in it, and three follow.
inline host::Problem SmallFunction(int register_class) {
  using host::Operand;
  host::Problem problem;
  const auto compute = [&](int a, int b) {
    const int result = problem.AddVariable({register_class});
    problem.AddInstruction(host::InstructionKind::kOrdinary,
                           {Operand::Read(a), Operand::Read(b), Operand::Write(result)});
    return result;
  };
  const auto update = [&](int sum, int by) {
    problem.AddInstruction(host::InstructionKind::kOrdinary,
                           {Operand::Read(sum), Operand::Read(by), Operand::Write(sum)});
  };
  const int x = problem.AddVariable({.register_class = register_class, .input = host::Input::kForAll});
  const int y = problem.AddVariable({.register_class = register_class, .input = host::Input::kForAll});
  problem.AddBlock();
  const int sum = compute(x, y);
  const int count = compute(compute(compute(x, x), y), x);
  problem.AddBlock();
  int value = compute(sum, count);
  for (int round = 0; round < 4; ++round) value = compute(compute(value, x), value);
  update(sum, compute(value, y));
  update(count, y);
  problem.AddInstruction(host::InstructionKind::kBranch, {Operand::Read(count)});
  problem.AddBlock();
  const int result = compute(compute(sum, x), y);
  problem.AddInstruction(host::InstructionKind::kBranch, {Operand::Read(result)});
  problem.edges = {{0, 1}, {1, 1}, {1, 2}};
  return problem;
}

}  // namespace spillway::testing
