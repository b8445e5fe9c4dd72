#include "visa/asm/lowering_steps.h"

#include <algorithm>
#include <optional>

namespace spillway::visa {

Kernel CopyR0(Kernel kernel) {
  const std::optional<VarId> copy = kernel.FindBuiltin(Builtin::kR0Copy);
  const int location = copy ? kernel.variables[*copy].location : Variable::kUnplaced;
  if (location == Variable::kUnplaced || location == 0 || kernel.IsFunction()) return kernel;

  Instruction move =
      MakeNoMask(Opcode::kMov, kernel.grf_bytes() / SizeOf(Type::kUD),
                 Operand::Register(File::kGrf, location, Type::kUD), Operand::Register(File::kGrf, 0, Type::kUD));
  move = Serving(kernel.instructions[InstId(0)], Role::kSetup, move);

  // The entry block may be empty, so the copy goes in by position.
  const bool after_join =
      !kernel.blocks[BlockId(0)].instructions.empty() && IsJoin(kernel.instructions[InstId(0)].opcode);
  kernel.instructions.Add(move);
  std::rotate(kernel.instructions.begin() + (after_join ? 1 : 0), kernel.instructions.end() - 1,
              kernel.instructions.end());
  for (Block& block : kernel.blocks)
    block.instructions = {block.instructions.first.next(), block.instructions.last.next()};
  kernel.blocks[BlockId(0)].instructions.first = InstId(0);
  return kernel;
}

}  // namespace spillway::visa
