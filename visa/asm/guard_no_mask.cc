#include "visa/asm/guard_no_mask.h"

#include <algorithm>
#include <optional>

#include "visa/ir/abi.h"
#include "visa/ir/validate.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

// The whole register, so that the predicate holds for any execution size and mask offset.
constexpr int kGuardGroup = 32;

bool IsGuardedBlock(const Kernel& kernel, BlockId block) {
  const Instruction* last = kernel.TerminatorOf(block);
  const bool returns = last != nullptr && last->opcode == Opcode::kStackReturn;
  return kernel.blocks[block].Has(BlockTag::kNoMaskWa) && block != BlockId(0) && !returns;
}

bool NeedsGuard(const Instruction& inst) { return inst.inserted() && inst.no_mask; }

bool IsInFlag(const Operand& operand, int flag) {
  return operand.is_direct(File::kFlag) && operand.offset / kFlagRegisterBytes == flag;
}

// Whether the instruction cannot run while the flag register is borrowed. Guarded code may still read the flag,
// because it can read the saved copy instead.
bool NeedsFlagBack(const Instruction& inst, int flag) {
  if (NeedsGuard(inst)) return IsInFlag(inst.dst(), flag);
  return inst.ends_block() || std::ranges::any_of(inst.operands, [&](const Operand& o) { return IsInFlag(o, flag); });
}

// A stretch of a block during which one flag register holds the guard. It starts and ends with guarded code.
struct Loan {
  int flag = 0;
  InstId last;
};

// The loan from `rest.first` on that reaches furthest.
Loan LongestLoan(const Kernel& kernel, IdRange<InstId> rest) {
  Loan best;
  for (int flag = 0; flag < kernel.target->FileBytes(File::kFlag, kernel.grf_count) / kFlagRegisterBytes; ++flag) {
    for (const InstId id : rest) {
      if (NeedsFlagBack(kernel.instructions[id], flag)) break;
      if (id > best.last && NeedsGuard(kernel.instructions[id])) best = {flag, id};
    }
  }
  return best;
}

class Guarder {
 public:
  Guarder(const Kernel& kernel, int save_byte)
      : kernel_(kernel), saved_(Operand::Register(File::kGrf, save_byte, Type::kUD)) {}

  void Rewrite(BlockId block, InstId id, Kernel& out) {
    const Instruction& inst = kernel_.instructions[id];
    if (!NeedsGuard(inst) || !IsGuardedBlock(kernel_, block)) {
      out.instructions.Add(inst);
      return;
    }
    if (id > loan_.last) {
      loan_ = LongestLoan(kernel_, {id, kernel_.blocks[block].instructions.last});
      Borrow(inst, out);
    }
    out.instructions.Add(Guarded(inst));
    if (id == loan_.last) Add(inst, MakeNoMask(Opcode::kMov, 1, Flag(Type::kUD), saved_), out);
  }

 private:
  Operand Flag(Type type) const { return Operand::Register(File::kFlag, loan_.flag * kFlagRegisterBytes, type); }

  static void Add(const Instruction& served, const Instruction& guard, Kernel& out) {
    out.instructions.Add(Serving(served, Role::kGuard, guard));
  }

  // Comparing a register with itself sets the bit of every channel that is on.
  void Borrow(const Instruction& served, Kernel& out) const {
    Add(served, MakeNoMask(Opcode::kMov, 1, saved_, Flag(Type::kUD)), out);
    Add(served, MakeNoMask(Opcode::kMov, 1, Flag(Type::kUD), Operand::Immediate(0, Type::kUD)), out);
    Instruction compare;
    compare.opcode = Opcode::kCmp;
    compare.exec_size = static_cast<uint8_t>(kernel_.simd_size);
    compare.condition = Condition::kEq;
    compare.flag() = Flag(Type::kUW);
    compare.dst() = Operand::Null(Type::kUW).AsDst();
    compare.src(0) = compare.src(1) = saved_.As(Type::kUW);
    Add(served, compare, out);
  }

  Instruction Guarded(Instruction inst) const {
    for (Operand& operand : inst.operands) {
      if (!IsInFlag(operand, loan_.flag)) continue;
      operand.file = File::kGrf;
      operand.offset = saved_.offset + operand.offset % kFlagRegisterBytes;
    }
    inst.predicate = Predicate::kAny;
    inst.predicate_group = kGuardGroup;
    inst.flag() = Flag(Type::kUW);
    return inst;
  }

  const Kernel& kernel_;
  Operand saved_;
  Loan loan_;
};

// In a listing that is read back, no operand names a variable, so the one that allocation added last is the safest.
std::optional<int> FindSaveByte(const Kernel& kernel) {
  std::optional<int> fallback;
  for (VarId id = kernel.variables.next_id().previous(); id.valid(); id = id.previous()) {
    const Variable& variable = kernel.variables[id];
    if (!variable.placed() || variable.file != File::kGrf || variable.size_bytes < kFlagRegisterBytes) continue;
    if (HoldsGuardFlag(kernel, id)) return variable.location;
    if (variable.for_guard_flag) fallback = variable.location;
  }
  return fallback;
}

// How many instructions need a guard. Fails if one of them cannot take a predicate.
absl::StatusOr<int> CountGuarded(const Kernel& kernel) {
  int count = 0;
  for (const BlockId block : kernel.blocks.ids()) {
    if (!IsGuardedBlock(kernel, block)) continue;
    for (const InstId id : kernel.blocks[block].instructions) {
      const Instruction& inst = kernel.instructions[id];
      if (!NeedsGuard(inst)) continue;
      if (inst.predicated() || inst.condition != Condition::kNone || inst.opcode == Opcode::kSel) {
        return BadInput(Where(kernel, inst), ": this inserted instruction has no flag field left for the NoMask guard");
      }
      ++count;
    }
  }
  return count;
}

}  // namespace

bool CallsWhileEmpty(const Kernel& kernel) {
  return kernel.options.fused_call_wa && kernel.target->intel().fused_eus && kernel.simd_size <= kAlwaysRunsOffset &&
         kernel.HasStackCalls();
}

void MarkToRunAlways(Kernel& kernel) {
  for (Instruction& inst : kernel.instructions) {
    if (NeedsGuard(inst) && inst.exec_size <= kAlwaysRunsOffset) inst.mask_offset = kAlwaysRunsOffset;
  }
}

absl::StatusOr<Kernel> GuardNoMask(Kernel kernel) {
  if (CallsWhileEmpty(kernel)) {
    MarkToRunAlways(kernel);
    return kernel;
  }
  if (!kernel.target->intel().fused_eus) return kernel;
  SPILLWAY_ASSIGN_OR_RETURN(const int guarded, CountGuarded(kernel));
  if (guarded == 0) return kernel;
  const std::optional<int> save_byte = FindSaveByte(kernel);
  if (!save_byte) return BadInput(kernel.path, ": the NoMask guard needs a variable called WAFlag to save a flag in");
  Guarder guarder(kernel, *save_byte);
  return RewriteInstructions(kernel, guarded,
                             [&](BlockId block, InstId id, Kernel& out) { guarder.Rewrite(block, id, out); });
}

}  // namespace spillway::visa
