#include "regalloc/check/hardware_code.h"

#include <algorithm>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "visa/ir/fence.h"
#include "visa/ir/footprint.h"

namespace spillway::regalloc::check {
namespace {

using Code = std::span<const Instruction>;

bool IsPlainNoMask(const Instruction& inst, Opcode opcode) {
  const auto is_modified = [](const Operand& each) { return each.negate || each.absolute || each.indirect; };
  return inst.opcode == opcode && inst.no_mask && !inst.predicated() && !inst.saturate && !inst.writes_flag() &&
         !inst.writes_accumulator && std::ranges::none_of(inst.operands, is_modified);
}

bool MovesZero(const Instruction& inst, File file) {
  return inst.opcode == Opcode::kMov && inst.no_mask && inst.dst().is_direct(file) && inst.src(0).is_immediate() &&
         inst.src(0).bits() == 0 && inst.dst().region == Region::Strided(1);
}

bool OnlyReads(const Instruction& inst) {
  return IsPlainNoMask(inst, Opcode::kMov) && inst.dst().kind == OperandKind::kNull &&
         inst.src(0).is_direct(File::kGrf);
}

bool ClearsAccumulator(const Instruction& inst) {
  return IsPlainNoMask(inst, Opcode::kMov) && MovesZero(inst, File::kAccumulator) && inst.dst().offset == 0 &&
         inst.dst().type == Type::kF && inst.exec_size == 16;
}

bool SelectsItself(const Instruction& inst) {
  const Operand& dst = inst.dst();
  const auto is_dst = [&](const Operand& source) {
    return source.is_direct(File::kGrf) && source.offset == dst.offset && source.type == dst.type &&
           source.region.UniformStride(inst.exec_size) == 1;
  };
  return IsPlainNoMask(inst, Opcode::kCsel) && dst.is_direct(File::kGrf) && dst.region == Region::Strided(1) &&
         std::ranges::all_of(inst.sources(), is_dst);
}

// The messages and the hardware code with which a block ends its thread. None of them reads the accumulator.
Code EndingOf(Code block) {
  if (block.empty() || !block.back().end_of_thread) return {};
  const auto other = std::find_if(block.rbegin(), block.rend(), [](const Instruction& inst) {
    return !IsSend(inst.opcode) && inst.role != Role::kHardware;
  });
  return block.last(static_cast<size_t>(other - block.rbegin()));
}

class HardwareCheck {
 public:
  HardwareCheck(const Kernel& input, const Kernel& output) : input_(input), output_(output) {}

  Finding Run() const {
    for (const BlockId block : output_.blocks.ids()) {
      if (Finding finding = CheckHarmless(CodeOf(block))) return finding;
      if (Finding finding = CheckFences(CodeOf(block))) return finding;
      if (Finding finding = CheckDivergence(CodeOf(block))) return finding;
      if (Finding finding = CheckEnding(EndingOf(CodeOf(block)))) return finding;
    }
    return CheckAddresses();
  }

 private:
  Code CodeOf(BlockId block) const {
    const IdRange<InstId> body = output_.blocks[block].instructions;
    return {output_.instructions.begin() + body.first.index(), static_cast<size_t>(body.size())};
  }

  Finding CheckHarmless(Code block) const {
    const size_t ending = block.size() - EndingOf(block).size();
    for (size_t i = 0; i < block.size(); ++i) {
      const Instruction& inst = block[i];
      const bool harmless = OnlyReads(inst) || SelectsItself(inst) || (i >= ending && ClearsAccumulator(inst));
      if (inst.role == Role::kHardware && !harmless)
        return Wrong(output_, inst, "is neither a wait for a fence nor a workaround in its place");
    }
    return std::nullopt;
  }

  bool ReadsResponse(const Instruction& inst, const Instruction& fence) const {
    return std::ranges::any_of(kPorts, [&](Port port) {
      if (port >= Port::kDst || !inst[port].is_direct(File::kGrf) || IsMarker(inst.opcode)) return false;
      const Footprint read = FootprintOf(inst, port, input_.grf_bytes());
      return read.begin <= fence.dst().offset && fence.dst().offset < read.end;
    });
  }

  // Only arithmetic may overtake a fence.
  Finding CheckFences(Code block) const {
    for (auto fence = block.begin(); fence != block.end(); ++fence) {
      if (!MayBeFence(*fence)) continue;
      const auto next = std::find_if(fence + 1, block.end(), [&](const Instruction& inst) {
        return !IsArithmetic(inst.opcode) || ReadsResponse(inst, *fence);
      });
      if (next == block.end() || !ReadsResponse(*next, *fence))
        return Wrong(output_, *fence, "is a fence, and nothing waits for its response");
    }
    return std::nullopt;
  }

  Finding CheckDivergence(Code block) const {
    if (!input_.target->Has(Workaround::kCselBeforeDivergence)) return std::nullopt;
    bool selected = false;
    for (const Instruction& inst : block) {
      const bool branches = IsSimdBranch(inst.opcode) && inst.opcode != Opcode::kElse;
      if (!selected && (branches || (IsSend(inst.opcode) && inst.predicated() && inst.dst().is_storage())))
        return Wrong(output_, inst, "lacks the csel that ", input_.target->name(), " requires before it");
      selected =
          SelectsItself(inst) || (selected && (inst.role == Role::kHardware || (IsSend(inst.opcode) && inst.atomic)));
    }
    return std::nullopt;
  }

  Finding CheckEnding(Code ending) const {
    if (ending.empty()) return std::nullopt;
    const Target& target = *input_.target;
    if (target.Has(Workaround::kClearAccumulatorAtEnd) && std::ranges::none_of(ending, ClearsAccumulator))
      return Wrong(output_, ending.back(), "ends the thread without clearing acc0, as ", target.name(), " requires");
    if (!target.Has(Workaround::kCselBeforeEnd) || input_.grf_count <= 128) return std::nullopt;
    for (const bool integer : {true, false}) {
      const auto in_pipe = [&](const Instruction& inst) {
        return SelectsItself(inst) && IsInteger(inst.dst().type) == integer;
      };
      if (std::ranges::any_of(ending, in_pipe)) continue;
      return Wrong(output_, ending.back(), "ends the thread without the ", integer ? "integer" : "float", " csel that ",
                   target.name(), " requires with ", input_.grf_count, " GRFs");
    }
    return std::nullopt;
  }

  // The bytes of a0 that the block zeroes before it does anything else with that file. A predicate on inserted code is
  // the guard, which the proof checks.
  uint64_t ZeroedAtStart(Code block) const {
    const auto in_a0 = [](const Operand& operand) { return operand.is_storage() && operand.file == File::kAddress; };
    uint64_t bytes = 0;
    for (const Instruction& inst : block) {
      if (std::ranges::none_of(inst.operands, in_a0)) continue;
      if (!MovesZero(inst, File::kAddress) || (inst.predicated() && !inst.inserted())) break;
      bytes |= BitRange(inst.dst().offset, inst.dst().offset + inst.exec_size * SizeOf(inst.dst().type));
    }
    return bytes;
  }

  uint64_t AddressInputBytes() const {
    uint64_t bytes = 0;
    for (const Variable& variable : output_.variables) {
      if (variable.file == File::kAddress && variable.input && variable.placed())
        bytes |= BitRange(variable.location, variable.location + variable.size_bytes);
    }
    return bytes;
  }

  // The blocks at which channels arrive by a branch.
  absl::flat_hash_set<BlockId> BranchTargets() const {
    absl::flat_hash_set<BlockId> targets;
    for (const Instruction& inst : output_.instructions) {
      if (!IsBranch(inst.opcode)) continue;
      for (const Operand& source : inst.sources()) {
        if (source.kind == OperandKind::kLabel) targets.insert(source.label());
      }
      if (inst.opcode == Opcode::kBreak) targets.insert(inst.src(1).label().next());
    }
    return targets;
  }

  Finding CheckAddresses() const {
    const auto reader = std::find_if(output_.instructions.begin(), output_.instructions.end(), [](const auto& inst) {
      return std::ranges::any_of(inst.operands, [](const Operand& each) {
        return each.indirect && each.region.vertical == Region::kPerAddress;
      });
    });
    if (reader == output_.instructions.end()) return std::nullopt;
    const uint64_t all = LowBits(input_.target->FileBytes(File::kAddress, input_.grf_count));
    if ((all & ~(ZeroedAtStart(CodeOf(BlockId(0))) | AddressInputBytes())) != 0)
      return Wrong(output_, *reader, "also uses the addresses of disabled channels, but a0 is not zeroed at entry");
    const absl::flat_hash_set<BlockId> targets = BranchTargets();
    for (const BlockId block : output_.blocks.ids()) {
      const Instruction* call = output_.TerminatorOf(block);
      if (call == nullptr || call->opcode != Opcode::kStackCall || targets.contains(block.next())) continue;
      if ((all & ~ZeroedAtStart(CodeOf(block.next()))) != 0)
        return Wrong(output_, *call, "may leave anything in a0, which is not zeroed for ", Quote(output_, *reader));
    }
    return std::nullopt;
  }

  const Kernel& input_;
  const Kernel& output_;
};

}  // namespace

Finding CheckHardwareCode(const Kernel& input, const Kernel& output, const CheckOptions& options) {
  const bool lowered = options.lowered || std::any_of(output.instructions.begin(), output.instructions.end(),
                                                      [](const auto& inst) { return inst.role == Role::kHardware; });
  return lowered ? HardwareCheck(input, output).Run() : std::nullopt;
}

}  // namespace spillway::regalloc::check
