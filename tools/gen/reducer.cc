#include "tools/gen/reducer.h"

#include <algorithm>
#include <array>
#include <vector>

#include "tools/gen/vocabulary.h"
#include "visa/analysis/branches.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/flow/flow_graph.h"
#include "visa/ir/finish.h"

namespace spillway::gen {
namespace {

// The items of one kind to remove, by index. A cut spares those that have to stay.
struct Run {
  int begin;
  int end;

  template <typename IdType>
  bool Holds(IdType id) const {
    return id.index() >= begin && id.index() < end;
  }
};

using BlockMarks = IdVector<BlockId, char>;

// The blocks that the branch at the end of `block` names or sends channels to.
std::vector<BlockId> BlocksNamedBy(const Kernel& kernel, BlockId block) {
  const Instruction* last = kernel.TerminatorOf(block);
  if (last == nullptr) return {};
  std::vector<BlockId> named;
  for (const Operand& operand : last->operands) {
    if (operand.kind == OperandKind::kLabel) named.push_back(operand.label());
  }
  if (const BlockId target = BranchOf(kernel, block).target; kernel.blocks.ids().contains(target))
    named.push_back(target);
  return named;
}

BlockMarks NamedBlocks(const Kernel& kernel) {
  BlockMarks named(kernel.blocks.size());
  for (const BlockId block : kernel.blocks.ids()) {
    for (const BlockId other : BlocksNamedBy(kernel, block)) named[other] = 1;
  }
  return named;
}

BlockMarks ReachableBlocks(const Kernel& kernel) {
  BlockMarks reached(kernel.blocks.size());
  std::vector<BlockId> pending = {BlockId(0)};
  while (!pending.empty()) {
    const BlockId block = pending.back();
    pending.pop_back();
    if (!kernel.blocks.ids().contains(block) || reached[block] != 0) continue;
    reached[block] = 1;
    if (BranchOf(kernel, block).falls_through) pending.push_back(block.next());
    for (const BlockId other : BlocksNamedBy(kernel, block)) pending.push_back(other);
  }
  return reached;
}

// Drops the blocks that nothing reaches, and appends each block in `merged` to the one before it where it can.
Kernel RebuildBlocks(const Kernel& kernel, Run merged) {
  const BlockMarks reached = ReachableBlocks(kernel);
  const BlockMarks named = NamedBlocks(kernel);
  Kernel out = kernel.WithoutInstructions();
  out.blocks.Clear();
  IdVector<BlockId, BlockId> renamed(kernel.blocks.size());
  for (const BlockId id : kernel.blocks.ids()) {
    if (reached[id] == 0) continue;
    const Block& block = kernel.blocks[id];
    const bool joins = !block.instructions.empty() && IsJoin(kernel.instructions[block.instructions.first].opcode);
    const bool open = !out.blocks.empty() && out.TerminatorOf(out.blocks.next_id().previous()) == nullptr;
    if (!merged.Holds(id) || !open || joins || named[id] != 0) {
      renamed[id] = out.StartBlock({});
      out.blocks.back().label = block.label;
      out.blocks.back().frequency = block.frequency;
      if (block.Has(BlockTag::kNoMaskWa)) out.blocks.back().Tag(BlockTag::kNoMaskWa);
    }
    for (const InstId inst : block.instructions) out.Append(kernel.instructions[inst]);
  }
  // Only the optional label of a join can name a block that has gone.
  for (Instruction& inst : out.instructions) {
    for (Operand& operand : inst.operands) {
      if (operand.kind != OperandKind::kLabel) continue;
      operand = renamed[operand.label()].valid() ? Operand::Label(renamed[operand.label()]) : Operand();
    }
  }
  return out;
}

Kernel CutInstructions(const Kernel& kernel, Run run) {
  const BlockMarks named = NamedBlocks(kernel);
  const Kernel rest = RewriteInstructions(kernel, 0, [&](BlockId block, InstId id, Kernel& out) {
    const Instruction& inst = kernel.instructions[id];
    const bool ends_routine =
        inst.end_of_thread || inst.opcode == Opcode::kReturn || inst.opcode == Opcode::kStackReturn;
    if (!run.Holds(id) || ends_routine || (IsJoin(inst.opcode) && named[block] != 0)) out.instructions.Add(inst);
  });
  return RebuildBlocks(rest, {0, 0});
}

bool NamesVariable(const Operand& operand) { return operand.is_variable() || operand.kind == OperandKind::kAddressOf; }

Kernel CutDeclares(const Kernel& kernel, Run run) {
  IdVector<VarId, char> stays(kernel.variables.size());
  for (const Instruction& inst : kernel.instructions) {
    for (const Operand& operand : inst.operands) {
      if (NamesVariable(operand)) stays[operand.variable()] = 1;
    }
  }
  for (const VarId id : kernel.variables.ids()) {
    if (run.Holds(id)) continue;
    for (VarId part = id; part.valid(); part = kernel.variables[part].alias) stays[part] = 1;
  }
  Kernel out = kernel;
  out.variables.Clear();
  IdVector<VarId, VarId> renamed(kernel.variables.size());
  for (const VarId id : kernel.variables.ids()) {
    if (stays[id] != 0) renamed[id] = out.variables.Add(kernel.variables[id]);
  }
  for (Variable& variable : out.variables) {
    if (variable.alias.valid()) variable.alias = renamed[variable.alias];
  }
  for (Instruction& inst : out.instructions) {
    for (Operand& operand : inst.operands) {
      if (NamesVariable(operand)) operand.id = renamed[operand.variable()].index();
    }
  }
  return out;
}

struct Cut {
  int (*count)(const Kernel&);
  Kernel (*apply)(const Kernel&, Run);
};

constexpr std::array<Cut, 3> kCuts = {{
    {[](const Kernel& kernel) { return kernel.instructions.size(); }, CutInstructions},
    {[](const Kernel& kernel) { return kernel.blocks.size(); }, RebuildBlocks},
    {[](const Kernel& kernel) { return kernel.variables.size(); }, CutDeclares},
}};

// True if `best` got smaller. Works from the end, so that a success does not move the runs that are still to try.
bool Shrink(Kernel& best, const Cut& cut, const std::function<bool(const Kernel&)>& still_fails) {
  bool shrank = false;
  for (int length = cut.count(best); length > 0; length /= 2) {
    for (int end = cut.count(best); end > 0; end -= length) {
      Kernel candidate = cut.apply(best, {end - length, end});
      if (!FinishKernel(candidate).ok() || cut.count(candidate) >= cut.count(best)) continue;
      if (!BuildFlowGraph(candidate).ok() || !still_fails(candidate)) continue;
      best = std::move(candidate);
      shrank = true;
    }
  }
  return shrank;
}

}  // namespace

Kernel Reduce(const Kernel& kernel, const std::function<bool(const Kernel&)>& still_fails) {
  Kernel best = kernel;
  for (bool shrank = true; shrank;) {
    shrank = false;
    for (const Cut& cut : kCuts) shrank |= Shrink(best, cut, still_fails);
  }
  return best;
}

}  // namespace spillway::gen
