#include "regalloc/driver/leftovers.h"

#include "visa/ir/edits.h"
#include "visa/ir/port_set.h"

namespace spillway::regalloc {

void ResolveLeftovers(visa::Kernel& kernel) {
  visa::Edits edits;
  for (const visa::InstId id : kernel.instructions.ids()) {
    const auto names_variable = [](const visa::Operand& each) {
      return each.is_variable() || each.kind == visa::OperandKind::kAddressOf;
    };
    for (const visa::Port port : PortsWhere(kernel.instructions[id], names_variable)) {
      visa::Operand& operand = kernel.instructions[id][port];
      const visa::Variable& variable = kernel.variables[operand.variable()];
      if (!operand.is_variable()) {
        // A variable has no home if nothing is ever read or written through its address.
        if (!variable.placed()) kernel.variables[operand.variable()].location = 0;
        operand.offset = variable.location;
        operand.located = true;
      } else if (variable.placed()) {
        operand.kind = visa::OperandKind::kRegister;
        operand.offset += variable.location;
        operand.id = 0;
      } else {
        edits.Delete(id);
      }
    }
  }
  edits.Apply(kernel);
  kernel.allocated = true;
}

void NarrowCallsAndReturns(visa::Kernel& kernel) {
  for (const visa::BlockId block : kernel.blocks.ids()) {
    const visa::Instruction* last = kernel.TerminatorOf(block);
    if (last != nullptr && (last->opcode == visa::Opcode::kCall || last->opcode == visa::Opcode::kReturn))
      kernel.instructions[kernel.blocks[block].instructions.last.previous()].exec_size = 2;
  }
}

}  // namespace spillway::regalloc
