#include "tools/report/mentions.h"

#include <algorithm>

#include "visa/ir/footprint.h"

namespace spillway::tools {

std::vector<visa::VarId> VariablesOf(const visa::Instruction& inst) {
  using visa::Port;
  std::vector<visa::VarId> variables;
  if (OnlyNames(inst.opcode)) return variables;
  for (const Port port : {Port::kDst, Port::kSrc0, Port::kSrc1, Port::kSrc2, Port::kSrc3, Port::kSrc4, Port::kFlag}) {
    const visa::Operand& operand = inst[port];
    const bool names = operand.is_variable() || operand.kind == visa::OperandKind::kAddressOf;
    if (names && std::ranges::count(variables, operand.variable()) == 0) variables.push_back(operand.variable());
  }
  return variables;
}

IdRange<visa::InstId> InstructionsOf(const visa::Kernel& kernel, const visa::Routine& routine) {
  return {kernel.blocks[routine.blocks.first].instructions.first,
          kernel.blocks[routine.blocks.last.previous()].instructions.last};
}

Mentions::Mentions(const visa::Kernel& kernel)
    : kernel_(kernel), mentions_(kernel.variables.size()), definitions_(kernel.variables.size()) {
  visa::SourceLine source;
  for (const visa::InstId id : kernel.instructions.ids()) {
    const visa::Instruction& inst = kernel.instructions[id];
    if (inst.source_id >= 0 && inst.source_id < Count(kernel.source_lines) &&
        kernel.source_lines[inst.source_id].line > 0) {
      source = kernel.source_lines[inst.source_id];
    }
    sources_.Add(source);
    for (const visa::VarId variable : VariablesOf(inst)) {
      mentions_[variable].push_back(id);
      const bool written =
          inst.dst().is_variable() && inst.dst().variable() == variable && Writes(inst, visa::Port::kDst);
      if (written && !definitions_[variable].valid()) definitions_[variable] = id;
    }
  }
}

CodePoint Mentions::PlaceOf(visa::InstId id) const {
  return {id.index(), kernel_.instructions[id].line, std::string(kernel_.text[sources_[id].file]), sources_[id].line};
}

CodePoint Mentions::DefinitionOf(visa::VarId variable) const {
  return definitions_[variable].valid() ? PlaceOf(definitions_[variable]) : CodePoint();
}

}  // namespace spillway::tools
