#include "tools/report/origins.h"

#include "tools/report/value_kinds.h"

#include "visa/ir/footprint.h"

namespace spillway::tools {

Origins::Origins(const Subject& subject, const visa::LoopForest& loops)
    : subject_(subject), mentions_(subject.kernel), computations_(subject.kernel.variables.size()) {
  constexpr int kPassesOverCopies = 3;
  NoteWrites(loops, /*copies=*/false);
  for (int pass = 0; pass < kPassesOverCopies; ++pass) NoteWrites(loops, /*copies=*/true);
  IdVector<visa::VarId, visa::InstId> instructions;
  for (const Write& write : computations_) instructions.Add(write.instruction);
  kinds_ = FindValueKinds(subject.kernel, loops, instructions);
}

void Origins::NoteWrites(const visa::LoopForest& loops, bool copies) {
  const visa::Kernel& kernel = subject_.kernel;
  for (const visa::BlockId block : kernel.blocks.ids()) {
    for (const visa::InstId id : kernel.blocks[block].instructions) {
      const visa::Instruction& inst = kernel.instructions[id];
      const bool constant = inst.opcode == visa::Opcode::kMov && inst.src(0).is_immediate();
      if (!ResultOf(inst).valid() || constant) continue;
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

const StatementSource& Origins::SourceOf(visa::InstId id) const {
  static const StatementSource kUnknown;
  const int source_id = id.valid() ? subject_.kernel.instructions[id].source_id : -1;
  return source_id >= 0 && source_id < Count(subject_.sources) ? subject_.sources[source_id] : kUnknown;
}

std::string Origins::SourceNameOf(visa::VarId variable) const {
  std::string name = SourceOf(computations_[variable].instruction).name;
  for (const visa::InstId id : mentions_.Of(variable)) {
    const visa::Operand& dst = subject_.kernel.instructions[id].dst();
    if (name.empty() && dst.is_variable() && dst.variable() == variable) name = SourceOf(id).name;
  }
  return name;
}

// A copy or a conversion is no use, so it goes on with what the last one writes.
visa::InstId Origins::LastUseOf(visa::VarId variable) const {
  visa::InstId last;
  while (!mentions_.Of(variable).empty() && mentions_.Of(variable).back() > last) {
    last = mentions_.Of(variable).back();
    const visa::Instruction& inst = subject_.kernel.instructions[last];
    if (inst.opcode == visa::Opcode::kMov && inst.dst().is_variable()) variable = inst.dst().variable();
  }
  return last;
}

void Origins::Describe(visa::VarId variable, SpilledValue& value) const {
  value.source_name = SourceNameOf(variable);
  value.kind = kinds_[variable];
  value.inlined = SourceOf(computations_[variable].instruction).inlined;
  if (const visa::InstId last = LastUseOf(variable); last.valid()) value.last_use = mentions_.PlaceOf(last);
  const CodePoint place = ComputationOf(variable);
  if (place.source_file.empty()) return;
  value.computed.source_file = place.source_file;
  value.computed.source_line = place.source_line;
}

}  // namespace spillway::tools
