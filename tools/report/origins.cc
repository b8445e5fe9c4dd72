#include "tools/report/origins.h"

#include "visa/ir/footprint.h"

namespace spillway::tools {

Origins::Origins(const Subject& subject, const visa::LoopForest& loops)
    : subject_(subject), mentions_(subject.kernel), computations_(subject.kernel.variables.size()) {
  constexpr int kPassesOverCopies = 3;
  NoteWrites(loops, /*copies=*/false);
  for (int pass = 0; pass < kPassesOverCopies; ++pass) NoteWrites(loops, /*copies=*/true);
}

void Origins::NoteWrites(const visa::LoopForest& loops, bool copies) {
  const visa::Kernel& kernel = subject_.kernel;
  for (const visa::BlockId block : kernel.blocks.ids()) {
    for (const visa::InstId id : kernel.blocks[block].instructions) {
      const visa::Instruction& inst = kernel.instructions[id];
      const bool constant = inst.opcode == visa::Opcode::kMov && inst.src(0).is_immediate();
      if (!inst.dst().is_variable() || !Writes(inst, visa::Port::kDst) || OnlyNames(inst.opcode) || constant) continue;
      if (inst.is_copy() != copies || (copies && !inst.src(0).is_variable())) continue;
      const Write write = copies ? computations_[inst.src(0).variable()] : Write{id, loops.WeightOf(block)};
      if (Write& best = computations_[inst.dst().variable()]; write.weight > best.weight) best = write;
    }
  }
}

CodePoint Origins::ComputationOf(visa::VarId variable) const {
  const visa::InstId id = computations_[variable].instruction;
  return id.valid() ? mentions_.PlaceOf(id) : mentions_.DefinitionOf(variable);
}

std::string Origins::SourceNameOf(visa::VarId variable) const {
  const auto name_at = [&](visa::InstId id) {
    const int source_id = id.valid() ? subject_.kernel.instructions[id].source_id : -1;
    return source_id >= 0 && source_id < Count(subject_.value_names) ? subject_.value_names[source_id] : "";
  };
  std::string name = name_at(computations_[variable].instruction);
  for (const visa::InstId id : mentions_.Of(variable)) {
    const visa::Operand& dst = subject_.kernel.instructions[id].dst();
    if (name.empty() && dst.is_variable() && dst.variable() == variable) name = name_at(id);
  }
  return name;
}

}  // namespace spillway::tools
