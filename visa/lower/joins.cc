#include "visa/lower/joins.h"

#include <algorithm>
#include <set>
#include <vector>

#include "visa/lower/branch_predicates.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

// Each round can turn more jumps into gotos. If that goes on for long, all of them are turned, which is always right.
constexpr int kMaxJoinRounds = 8;

class JoinPlacer {
 public:
  explicit JoinPlacer(Kernel& kernel) : kernel_(kernel), diverges_(kernel.blocks.size()) {
    // Fused threads must take a jmpi together, which only the compilers of other kernels see to.
    const bool only_gotos = kernel.attributes.cm && kernel.target->intel().fused_eus;
    for (const BlockId block : kernel.blocks.ids()) {
      const Instruction* last = kernel.TerminatorOf(block);
      const bool jumps = last != nullptr && (last->opcode == Opcode::kGoto || last->opcode == Opcode::kJmpi);
      targets_.Add(jumps ? last->src(0).label() : BlockId());
      // An unconditional branch back leaves no channel behind.
      const bool per_channel = jumps && (last->opcode == Opcode::kGoto || only_gotos);
      diverges_[block] = per_channel && (targets_[block] > block || last->predicated()) ? 1 : 0;
    }
  }

  Kernel Run() {
    int round = 0;
    do {
      FindWaits();
    } while (Sweep(++round >= kMaxJoinRounds));
    NameTargets();
    return RewriteInBlocks();
  }

 private:
  // Channels wait at the target of a forward goto, or after a backward one, and a loop on the way there runs again
  // while they do.
  void FindWaits() {
    waits_from_.Assign(kernel_.blocks.size());
    std::vector<BlockId> loop_starts;  // of the merged loops that have ended, and of the blocks between them
    const auto wait = [&](BlockId join, BlockId from) {
      waits_from_[join] = waits_from_[join].valid() ? std::min(waits_from_[join], from) : from;
    };
    for (const BlockId block : kernel_.blocks.ids()) {
      if (BlockId& from = waits_from_[block]; from.valid() && from < block) {
        from = *(std::ranges::upper_bound(loop_starts, from) - 1);
      }
      loop_starts.push_back(block);
      const BlockId target = targets_[block];
      while (target.valid() && loop_starts.back() > target) loop_starts.pop_back();
      if (diverges_[block] == 0) continue;
      target > block ? wait(target, block.next()) : wait(block.next(), target);
    }
  }

  // Finds the nearest join that is open in each block. True if a jump had to become a goto.
  bool Sweep(bool convert_all) {
    IdVector<BlockId, std::vector<BlockId>> opening(kernel_.blocks.size());
    for (const BlockId join : kernel_.blocks.ids()) {
      if (waits_from_[join].valid()) opening[waits_from_[join]].push_back(join);
    }
    next_join_.Clear();
    nested_.Clear();
    std::set<BlockId> open;
    bool changed = false;
    for (const BlockId block : kernel_.blocks.ids()) {
      open.insert(opening[block].begin(), opening[block].end());
      open.erase(block);
      next_join_.Add(open.empty() ? BlockId() : *open.begin());
      nested_.Add(open.size() > 1 ? 1 : 0);
      const BlockId target = targets_[block];
      if (diverges_[block] != 0 || target <= block) continue;
      if (!convert_all && (open.empty() || *open.begin() >= target)) continue;
      diverges_[block] = 1;
      open.insert(target);
      changed = true;
    }
    return changed;
  }

  void NameTargets() {
    const bool function = kernel_.IsFunction();
    for (const BlockId id : kernel_.blocks.ids()) {
      Block& block = kernel_.blocks[id];
      if (waits_from_[id].valid()) Name(id);
      if (targets_[id].valid()) Name(targets_[id]);
      if (kernel_.options.no_mask_wa && (function || nested_[id] != 0)) block.Tag(BlockTag::kNoMaskWa);
    }
  }

  void Name(BlockId id) {
    Block& block = kernel_.blocks[id];
    if (!block.label.valid()) block.label = kernel_.text.Add(Concat("lowered_block", id.index()));
  }

  Kernel RewriteInBlocks() {
    Kernel out = kernel_.WithoutInstructions();
    for (const BlockId block : kernel_.blocks.ids()) {
      const InstId first = out.instructions.next_id();
      const IdRange<InstId> body = kernel_.blocks[block].instructions;
      if (waits_from_[block].valid()) out.instructions.Add(JoinOf(block));
      for (const InstId id : body) {
        const bool jump = targets_[block].valid() && id.next() == body.last;
        out.instructions.Add(jump ? Finished(block, kernel_.instructions[id], out) : kernel_.instructions[id]);
      }
      out.blocks[block].instructions = {first, out.instructions.next_id()};
    }
    return out;
  }

  Instruction JoinOf(BlockId block) const {
    Instruction join;
    join.opcode = Opcode::kJoin;
    join.exec_size = static_cast<uint8_t>(kernel_.simd_size);
    if (next_join_[block].valid()) join.src(0) = Operand::Label(next_join_[block]);
    const InstId served = std::min(kernel_.blocks[block].instructions.first, kernel_.instructions.next_id().previous());
    return Serving(kernel_.instructions[served], Role::kSource, join);
  }

  Instruction Finished(BlockId block, Instruction jump, Kernel& out) const {
    if (diverges_[block] == 0) {
      jump.opcode = Opcode::kJmpi;
      jump.exec_size = 1;
      jump.no_mask = true;
      return jump;
    }
    WidenBranch(jump, out);
    jump.opcode = Opcode::kGoto;
    jump.no_mask = false;
    const BlockId next = block.next();
    const BlockId nearest = waits_from_[next].valid() ? next : next_join_[next];
    jump.src(1) = jump.src(0);
    jump.src(0) = Operand::Label(nearest);
    return jump;
  }

  Kernel& kernel_;
  IdVector<BlockId, BlockId> targets_;
  IdVector<BlockId, uint8_t> diverges_;
  // For a join: the first block that may run while channels wait there.
  IdVector<BlockId, BlockId> waits_from_;
  IdVector<BlockId, BlockId> next_join_;
  IdVector<BlockId, uint8_t> nested_;
};

}  // namespace

Kernel InsertJoins(Kernel kernel) { return JoinPlacer(kernel).Run(); }

}  // namespace spillway::visa
