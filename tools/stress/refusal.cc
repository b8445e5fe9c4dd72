#include "tools/stress/refusal.h"

#include <algorithm>
#include <array>

#include "regalloc/driver/settings.h"
#include "tools/stress/demand.h"
#include "tools/stress/unsupported.h"
#include "visa/ir/abi.h"
#include "visa/ir/message.h"
#include "visa/legalize/needs.h"
#include "visa/support/units.h"

namespace spillway::stress {
namespace {

using visa::File;
using visa::Kernel;
using visa::Message;

int LongestRun(const RegisterSet& set) {
  int length = 0;
  while (length < RegisterSet::kSize && set.RunStarts(length + 1).Any()) ++length;
  return length;
}

class RefusalJudge {
 public:
  RefusalJudge(const Kernel& kernel, const regalloc::AllocOptions& options)
      : kernel_(kernel),
        options_(options),
        rules_(kernel.target->intel()),
        abi_(kernel),
        has_stack_(kernel.IsFunction() || kernel.HasStackCalls()),
        grfs_(DemandOn(kernel, File::kGrf)) {}

  std::optional<Refusal> LackOfRoom() const {
    if (BreaksAbi()) return Refusal::kAbi;
    if (LacksGrfs()) return Refusal::kGrfs;
    if (IsFragmented()) return Refusal::kFragmented;
    if (LacksRoomForEot()) return Refusal::kEot;
    if (Lacks(File::kFlag)) return Refusal::kFlags;
    if (Lacks(File::kAddress)) return Refusal::kAddresses;
    if (LacksScratch()) return Refusal::kScratch;
    if (options_.stage != regalloc::Stage::kIntrinsics && SpoilsThreadHeader(kernel_)) return Refusal::kUnsupported;
    return std::nullopt;
  }

  std::optional<Refusal> LackOfMeans() const {
    if (!regalloc::CheckSettings(kernel_).ok() || ReservesGrfOfAbi()) return Refusal::kUnsupported;
    if (has_stack_ && OnlyHwords()) return Refusal::kScratch;
    const bool lacks_instruction = !rules_.has_int64 && std::ranges::any_of(kernel_.instructions, visa::UsesInt64);
    if (options_.stage == regalloc::Stage::kAssembly && lacks_instruction) return Refusal::kInstruction;
    if (HasUnsupportedForm(kernel_, ~Usable()) || ForcesWhatNeverSpills()) return Refusal::kUnsupported;
    return std::nullopt;
  }

 private:
  // The rows of variables that have a register and are NoSpill.
  RegisterSet Pinned() const {
    RegisterSet rows;
    for (const visa::Variable& variable : kernel_.variables) {
      if (variable.file != File::kGrf || !variable.placed() || !variable.no_spill || variable.alias.valid()) continue;
      rows |= RegisterSet::Range(variable.location / kernel_.grf_bytes(),
                                 CeilDiv(variable.location + variable.size_bytes, kernel_.grf_bytes()));
    }
    return rows;
  }

  RegisterSet Usable() const {
    RegisterSet usable =
        RegisterSet::Range(kernel_.options.withholds_r1 ? 2 : 1, has_stack_ ? abi_.first_reserved : kernel_.grf_count);
    for (const int grf : options_.reserved_grfs) usable.Reset(grf);
    if (has_stack_) usable.Reset(abi_.header);
    if (rules_.null_grf != 0) usable.Reset(rules_.null_grf);
    return usable & ~Pinned() & ~GrfsReservedByOptions(kernel_);
  }

  // The copy of r0, the header of spill messages, and the frame register or the space for the NoMask guard.
  int SetAside() const { return 2 + (has_stack_ || rules_.fused_eus ? 1 : 0); }

  bool ReservesGrfOfAbi() const {
    const RegisterSet reserved = GrfsReservedByOptions(kernel_);
    return has_stack_ && reserved.Any() &&
           (reserved.First() < abi_.first_argument + abi_.argument_rows || reserved.Test(abi_.first_callee_save - 1));
  }
  bool NeverSpills(File file) const { return kernel_.target->StorageOf(file).route == visa::Storage::Route::kNever; }
  bool OnlyHwords() const {
    return options_.message == Message::kHword || rules_.messages == std::vector{Message::kHword};
  }

  bool ForcesWhatNeverSpills() const {
    return std::ranges::any_of(options_.force_spill, [this](visa::VarId id) {
      const visa::Variable& root = kernel_.variables[kernel_.RootOf(id)];
      return NeverSpills(root.file) ||
             (root.file == File::kGrf && root.placed() && !Usable().Contains(root.location / kernel_.grf_bytes()));
    });
  }

  // Nothing can arrive in a function's callee-save registers, or in its argument area.
  bool InputsLackCallerSaves() const {
    const RegisterSet area = RegisterSet::Range(abi_.first_argument, abi_.first_argument + abi_.argument_rows);
    const auto stays_put = [](const visa::Variable& each) {
      return each.input && each.no_spill && !each.reserved_space;
    };
    return grfs_.inputs > LongestRun(Pool() & abi_.CallerSave() & ~area & ~grfs_.named) ||
           (kernel_.HasStackCalls() && std::ranges::any_of(kernel_.variables, stays_put));
  }

  // Nor can a function leave anything in its callee-save registers.
  bool OutputsLackCallerSaves() const {
    return grfs_.outputs > LongestRun(PoolForVariables() & abi_.CallerSave() & ~grfs_.named);
  }

  bool BreaksAbi() const {
    if (!has_stack_) return false;
    if (kernel_.IsFunction() && (InputsLackCallerSaves() || OutputsLackCallerSaves())) return true;
    if (kernel_.HasStackCalls() && grfs_.overrun > LongestRun(PoolForVariables() & abi_.CalleeSave())) return true;
    return abi_.first_argument + abi_.argument_rows > abi_.first_callee_save ||
           (kernel_.HasStackCalls() && (Pinned() & abi_.CallerSave()).Any());
  }

  RegisterSet Pool() const {
    return Usable() & RegisterSet::Range(0, options_.budget == 0 ? kernel_.grf_count : options_.budget);
  }

  // What is set aside takes the last GRFs that the kernel does not name.
  RegisterSet PoolForVariables() const {
    RegisterSet pool = Pool();
    for (int count = SetAside(); count > 0 && (pool & ~grfs_.named).Any(); --count)
      pool.Reset((pool & ~grfs_.named).Last());
    return pool;
  }

  // Space for the fused-EU workaround that finds no spare GRF to share has to survive calls, and cannot be saved.
  bool ReservedSpaceLacksCalleeSaves() const {
    const auto needs_rows = [this](const visa::Variable& each) {
      return each.reserved_space && std::max(2 * each.align_words, each.size_bytes) > kernel_.grf_bytes();
    };
    const RegisterSet area = RegisterSet::Range(abi_.first_argument, abi_.first_argument + abi_.argument_rows);
    const bool lacks_spare =
        (Pool() & abi_.CallerSave() & ~area & ~grfs_.named).None() &&
        (rules_.fused_eus ||
         std::ranges::any_of(kernel_.variables, [](const visa::Variable& each) { return each.reserved_space; }));
    // A function cannot hand back a callee-save register with anything of its own in it.
    const int callee_saves = kernel_.IsFunction() ? 0 : (Pool() & abi_.CalleeSave()).Count();
    return kernel_.HasStackCalls() && callee_saves < std::max(1, grfs_.unspillable) &&
           (lacks_spare || std::ranges::any_of(kernel_.variables, needs_rows));
  }

  bool LacksGrfs() const {
    const RegisterSet pool = PoolForVariables();
    if (NeverSpills(File::kGrf)) return grfs_.total > pool.Count() || options_.force_spill_all || has_stack_;
    const bool full_at_entry = SetAside() + grfs_.inputs > (Pool() & ~grfs_.named).Count();
    return full_at_entry || ReservedSpaceLacksCalleeSaves() || grfs_.operands + grfs_.unspillable > LongestRun(pool);
  }

  // A variable that never moves, or that comes back to one home, may leave a run on either side of it that is too short
  // for an operand.
  bool IsFragmented() const {
    if (grfs_.inputs > LongestRun(PoolForVariables() & ~grfs_.named)) return true;
    return (grfs_.unspillable != 0 || grfs_.has_homes) &&
           grfs_.operands + grfs_.unspillable + grfs_.widest > LongestRun(PoolForVariables());
  }

  bool LacksRoomForEot() const {
    if (rules_.eot_grfs == 0) return false;
    // What is pre-assigned has no way to get there.
    if (NeverSpills(File::kGrf) && kernel_.target->FactsOf(kernel_.target->StorageOf(File::kGrf).bank).copy_cost < 0)
      return grfs_.named.Any();
    const RegisterSet last = Usable() & RegisterSet::Range(kernel_.grf_count - rules_.eot_grfs, kernel_.grf_count) &
                             ~visa::OutputGrfs(kernel_);
    return std::ranges::any_of(kernel_.instructions, [&](const visa::Instruction& inst) {
      const visa::Operand& payload = inst.src(0);
      const int alignment = payload.is_variable() ? 2 * kernel_.variables[payload.variable()].align_words : 0;
      const int skipped = std::max(0, alignment / kernel_.grf_bytes() - 1);
      return inst.end_of_thread && inst.src0_rows + inst.src1_rows + skipped > LongestRun(last) - SetAside();
    });
  }

  bool Lacks(File file) const {
    const Demand demand = DemandOn(kernel_, file);
    const int capacity = kernel_.target->FileBytes(file, kernel_.grf_count) / RowBytesOf(kernel_, file);
    const File other = file == File::kFlag ? File::kAddress : File::kFlag;
    const visa::Storage& storage = kernel_.target->StorageOf(other);
    const bool takes_spills = storage.route == visa::Storage::Route::kFile && storage.spill_file == file;
    const int spilled_here =
        takes_spills ? CeilDiv(DemandOn(kernel_, other).total * RowBytesOf(kernel_, other), RowBytesOf(kernel_, file))
                     : 0;
    // A call overwrites the whole file.
    if (NeverSpills(file))
      return demand.total + spilled_here + demand.named.Count() > (kernel_.HasStackCalls() ? 0 : capacity);
    return demand.operands + demand.unspillable > capacity ||
           std::max(demand.inputs, demand.unspillable) > LongestRun(RegisterSet::Range(0, capacity) & ~demand.named);
  }

  // Even if every variable had a slot of its own, and a function saved every register.
  bool LacksScratch() const {
    const int rows = grfs_.total + (has_stack_ ? kernel_.grf_count : 0);
    const int end = std::max(kernel_.private_bytes, options_.spill_offset_bytes) + (rows + 1) * kernel_.grf_bytes();
    return end > rules_.max_scratch_bytes || (OnlyHwords() && end > visa::kHwordReachBytes);
  }

  const Kernel& kernel_;
  const regalloc::AllocOptions& options_;
  const visa::IntelRules& rules_;
  visa::Abi abi_;
  bool has_stack_;
  Demand grfs_;
};

}  // namespace

std::optional<Refusal> JustifyRefusal(const Kernel& kernel, const regalloc::AllocOptions& options,
                                      absl::StatusCode code) {
  if (code == absl::StatusCode::kResourceExhausted) return RefusalJudge(kernel, options).LackOfRoom();
  if (code == absl::StatusCode::kInvalidArgument) return RefusalJudge(kernel, options).LackOfMeans();
  if (code == absl::StatusCode::kAborted && options.give_up_above_rows) return Refusal::kTraffic;
  return std::nullopt;
}

std::string_view NameOf(Refusal refusal) {
  constexpr std::array<std::string_view, kRefusalCount> kNames = {
      "invalid input",      "unsupported form",        "too few GRFs",       "GRFs in pieces",
      "too few flags",      "too few address words",   "no room for EOT",    "stack-call ABI",
      "too little scratch", "traffic above the limit", "no such instruction"};
  return kNames[static_cast<int>(refusal)];
}

}  // namespace spillway::stress
