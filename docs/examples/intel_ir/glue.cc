// All that the IR of ir.h needs in order to use Spillway.
#include <spillway/host.h>

#include <algorithm>

#include "ir.h"

namespace {

namespace host = spillway::host;

void DescribeFiles(const host::Machine& machine, host::Problem& problem) {
  problem.mode = machine.FindMode("128 GRFs");

  host::FileSettings grfs;
  grfs.file = machine.FindFile("grf");
  grfs.reserved = host::RegisterMask::Range(0, 2);  // the thread's header, and the address of scratch messages
  grfs.spill_sizes = machine.SpillSizes(grfs.file);
  grfs.widest_spill = grfs.spill_sizes.back();

  host::FileSettings flags;
  flags.file = machine.FindFile("flag");
  flags.register_bytes = kFlagBytes;  // f0.0 is number 0, f0.1 is 1, and f1.0 is 2
  flags.counts_bits = true;
  flags.register_name = "halves of flag registers";

  problem.files = {grfs, flags};
}

host::Operand OperandOf(const Ref& ref, host::Effect effect) {
  host::Operand operand = {ref.number};
  operand.effect = effect;
  operand.pitch = ref.space == Space::kFlag ? 1 : 4;  // a bit or four bytes for each channel
  return operand;
}

void DescribeInstruction(const Inst& inst, host::Problem& problem) {
  using host::Effect, host::InstructionKind;
  const bool branches = inst.op == Op::kGoto || inst.op == Op::kEnd;
  problem.AddInstruction(inst.op == Op::kJoin ? InstructionKind::kJoin
                         : branches           ? InstructionKind::kBranch
                                              : InstructionKind::kOrdinary);
  if (inst.predicate) problem.AddOperand(OperandOf(*inst.predicate, Effect::kRead));
  for (const Ref& source : inst.sources) problem.AddOperand(OperandOf(source, Effect::kRead));
  if (inst.result) problem.AddOperand(OperandOf(*inst.result, inst.predicate ? Effect::kMayWrite : Effect::kWrite));
}

void DescribeEdges(const Kernel& kernel, host::Problem& problem) {
  using host::EdgeKind;
  int farthest = 0;  // the last block at which channels may be waiting
  for (int block = 0; block < static_cast<int>(kernel.blocks.size()); ++block) {
    const auto add = [&](int to, EdgeKind kind) { problem.edges.push_back({block, to, kind}); };
    // If all channels wait further on, this join wakes none.
    if (kernel.blocks[block].front().op == Op::kJoin && farthest > block) add(NextJoin(kernel, block), EdgeKind::kSkip);

    const Inst& last = kernel.blocks[block].back();
    if (last.op != Op::kGoto) {
      if (last.op != Op::kEnd) add(block + 1, EdgeKind::kBoth);
    } else if (last.number <= block) {
      add(last.number, EdgeKind::kBoth);
      add(block + 1, EdgeKind::kChannels);
    } else {
      add(last.number, EdgeKind::kChannels);
      if (last.predicate) add(block + 1, EdgeKind::kBoth);
      if (const int join = NextJoin(kernel, block); join != last.number) add(join, EdgeKind::kThread);
      farthest = std::max(farthest, last.number);
    }
  }
  problem.skips_empty_blocks = true;
}

host::Problem Describe(const Kernel& kernel, const host::Machine& machine) {
  host::Problem problem;
  DescribeFiles(machine, problem);
  const int row = machine.FindClass("Row"), half_flag = machine.FindClass("FlagHalf");
  for (const Space space : kernel.variables) problem.AddVariable({space == Space::kFlag ? half_flag : row});
  for (const Block& block : kernel.blocks) {
    problem.AddBlock();
    for (const Inst& inst : block) DescribeInstruction(inst, problem);
  }
  DescribeEdges(kernel, problem);
  return problem;
}

Kernel Rewrite(Kernel kernel, const host::Answer& answer, int flag_file) {
  const auto ref_of = [&](const host::Place& place) {
    if (place.kind == host::PlaceKind::kMemory) return Ref{Space::kScratch, 0, place.byte};
    return Ref{place.file == flag_file ? Space::kFlag : Space::kGrf, place.number, place.byte};
  };
  auto place = answer.places.begin();
  auto edit = answer.edits.begin();
  int next = 0;
  for (int block = 0; block < static_cast<int>(kernel.blocks.size()); ++block) {
    Block code;
    // With no copies and nothing repeatable, every edit is a spill, a fill or a move.
    const auto make_edits = [&] {
      for (; edit != answer.edits.end() && edit->block == block && edit->before == next; ++edit)
        code.push_back({Op::kTransfer, ref_of(edit->to), {ref_of(edit->from)}, edit->size_bytes});
    };
    for (Inst inst : kernel.blocks[block]) {
      make_edits();
      if (inst.predicate) inst.predicate = ref_of(*place++);
      for (Ref& source : inst.sources) source = ref_of(*place++);
      if (inst.result) inst.result = ref_of(*place++);
      code.push_back(inst);
      ++next;
    }
    make_edits();  // at the end of a block that falls through
    kernel.blocks[block] = std::move(code);
  }
  return kernel;
}

}  // namespace

absl::StatusOr<Kernel> AllocateRegisters(const Kernel& kernel) {
  const absl::StatusOr<host::Machine> machine = host::Machine::Builtin("XE2");
  if (!machine.ok()) return machine.status();
  const host::Problem problem = Describe(kernel, *machine);
  const absl::StatusOr<host::Answer> answer = host::Allocate(*machine, problem);
  if (!answer.ok()) return answer.status();
  if (absl::Status proof = host::Check(*machine, problem, *answer); !proof.ok()) return proof;
  return Rewrite(kernel, *answer, machine->FindFile("flag"));
}
