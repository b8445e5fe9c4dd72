#include "tools/report/bank_conflicts.h"

#include "visa/ir/footprint.h"

namespace spillway::visa {
namespace {

template <typename WeightOf>
double SumConflicts(const Kernel& kernel, WeightOf weight_of) {
  ConflictCounter counter(kernel.target->FileOf(File::kGrf).reads, kernel.grf_count);
  double total = 0;
  for (const BlockId block : kernel.blocks.ids()) {
    int conflicts = 0;
    for (const InstId id : kernel.blocks[block].instructions) {
      const Instruction& inst = kernel.instructions[id];
      if (!IsMarker(inst.opcode)) conflicts += counter.Next(ReadsOf(inst, kernel.grf_bytes()));
    }
    total += conflicts * weight_of(block);
  }
  return total;
}

}  // namespace

InstructionReads ReadsOf(const Instruction& inst, int grf_bytes) {
  InstructionReads reads = {.src1_is_float = IsKeptWhole(inst.src(1).type), .resets = ResetsReadPorts(inst.opcode)};
  if (reads.resets) return reads;
  const auto locate = [&](Port port, int& first, bool& wide) {
    if (inst[port].kind != OperandKind::kRegister || !inst[port].is_direct(File::kGrf)) return;
    const Footprint footprint = FootprintOf(inst, port, grf_bytes);
    first = inst[port].offset / grf_bytes;
    wide = footprint.end - footprint.begin > grf_bytes;
  };
  locate(Port::kDst, reads.dst_first, reads.dst_wide);
  for (int source = 0; source < Count(reads.first); ++source)
    locate(SourcePort(source), reads.first[source], reads.wide[source]);
  return reads;
}

int BankConflicts(const Kernel& kernel) {
  return static_cast<int>(SumConflicts(kernel, [](BlockId) { return 1.0; }));
}

double WeightedBankConflicts(const Kernel& kernel, const LoopForest& loops) {
  return SumConflicts(kernel, [&](BlockId block) { return loops.WeightOf(block); });
}

}  // namespace spillway::visa
