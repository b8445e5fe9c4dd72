#include "tools/stress/refusal.h"

#include <algorithm>
#include <array>

#include "regalloc/driver/allocate.h"
#include "regalloc/driver/settings.h"
#include "regalloc/driver/shortage.h"
#include "spill/g4/settings.h"
#include "spill/problem/machine_access.h"
#include "tools/stress/brute_force.h"
#include "tools/stress/demand.h"
#include "tools/stress/unsupported.h"
#include "visa/analysis/own_scratch.h"
#include "visa/ir/abi.h"
#include "visa/ir/message.h"
#include "visa/legalize/needs.h"
#include "visa/support/strings.h"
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

struct FormClaim {
  std::string_view words;
  Form form;
};

constexpr auto kFormClaims = std::to_array<FormClaim>({
    {"sendg needs the finalizer option", Form::kSendg},
    {"for the target of a call", Form::kCallTarget},
    {"madw and mullh write dwords", Form::kWideProduct},
    {"a return takes no operand", Form::kReturnOperand},
    {"an address that comes from &VARIABLE", Form::kAbsoluteAddress},
    {"runs past the copy of r0", Form::kPastR0Copy},
    {"may write r0 or its copy", Form::kWritesR0},
    {"is an output in a register that the stack-call ABI", Form::kLostOutput},
    {"must be named as %arg and %retval", Form::kAreaByRegister},
    {"the size of the arguments or results is unknown", Form::kAreaByAddress},
    {"the response runs past", Form::kLongResponse},
    {"which the stack-call ABI keeps", Form::kInAbiGrfs},
    {"lies in the middle of an operand", Form::kWithheldMiddle},
    {"it may write the copy of r0", Form::kSpoiltHeader},
    {"it writes s0.7:uq", Form::kSpoiltSurface},
});

class RefusalJudge {
 public:
  RefusalJudge(const Kernel& kernel, const Options& options, visa::InstId at)
      : kernel_(kernel),
        options_(options),
        at_(at),
        rules_(kernel.target->intel()),
        abi_(kernel),
        has_stack_(kernel.IsFunction() || kernel.HasStackCalls()),
        grfs_(DemandOn(kernel, File::kGrf, at_)) {}

  // The core has found no room in a register file.
  std::optional<Refusal> LackOfRoomIn(File file) const {
    if (file == File::kFlag) return If(Lacks(file) || HasNoPlaces(file), Refusal::kFlags);
    if (file == File::kAddress) return If(Lacks(file) || HasNoPlaces(file), Refusal::kAddresses);
    if (LacksGrfs()) return Refusal::kGrfs;
    if (LacksRoomForEot()) return Refusal::kEot;
    if (kernel_.IsFunction() && (InputsLackCallerSaves() || OutputsLackCallerSaves())) return Refusal::kAbi;
    return If(HasNoPlaces(file), Refusal::kGrfs);
  }

  // The driver has refused, in these words.
  std::optional<Refusal> CauseIn(std::string_view message) const {
    for (const FormClaim& claim : kFormClaims) {
      if (Contains(message, claim.words)) return If(HasForm(kernel_, ~Usable(), claim.form), Refusal::kUnsupported);
    }
    struct Claim {
      std::string_view words;
      bool (RefusalJudge::*holds)() const;
      Refusal refusal;
    };
    constexpr auto kClaims = std::to_array<Claim>({
        {"the stack-call ABI does not fit", &RefusalJudge::IsTooSmallForAbi, Refusal::kAbi},
        {"pinned to a register that stack calls overwrite", &RefusalJudge::PinsCallerSave, Refusal::kAbi},
        {"the outputs leave no GRF", &RefusalJudge::OutputsFillCallerSaves, Refusal::kAbi},
        {"no GRF is left for", &RefusalJudge::LacksGrfs, Refusal::kGrfs},
        {"which all need registers here", &RefusalJudge::LacksGrfs, Refusal::kGrfs},
        {"bytes of scratch for each thread", &RefusalJudge::LacksScratch, Refusal::kScratch},
        {"hword messages reach only", &RefusalJudge::PassesHwordReach, Refusal::kScratch},
        {"cannot reach the stack frame", &RefusalJudge::HasFrameAndOnlyHwords, Refusal::kScratch},
        {"uses scratch itself", &RefusalJudge::HasUnsizedScratch, Refusal::kScratch},
        {"cannot be reserved", &RefusalJudge::ReservesGrfOfAbi, Refusal::kUnsupported},
        {"cannot be forced to spill", &RefusalJudge::ForcesWhatNeverSpills, Refusal::kUnsupported},
        {"has no 64-bit integers", &RefusalJudge::LacksInt64, Refusal::kInstruction},
    });
    for (const Claim& claim : kClaims) {
      if (Contains(message, claim.words)) return If((this->*claim.holds)(), claim.refusal);
    }
    return If(ToStd(regalloc::CheckSettings(kernel_).message()) == message, Refusal::kUnsupported);
  }

 private:
  static std::optional<Refusal> If(bool holds, Refusal refusal) {
    return holds ? std::optional(refusal) : std::nullopt;
  }

  // Counting does not see alignment, nor homes that stand in each other's way.
  bool HasNoPlaces(File file) const {
    const absl::StatusOr<host::Problem> problem = regalloc::Allocator::Lower(kernel_, options_);
    return problem.ok() && FindRoom(host::MachineAccess::Make(kernel_.target), *problem, g4::NumberOf(kernel_, file)) ==
                               Room::kTooLittle;
  }

  bool LacksInt64() const {
    return options_.stage == Stage::kAssembly && !rules_.has_int64 &&
           std::ranges::any_of(kernel_.instructions, visa::UsesInt64);
  }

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
    return options_.message == SpillMessage::kHword || rules_.messages == std::vector{Message::kHword};
  }

  bool ForcesWhatNeverSpills() const {
    return std::ranges::any_of(options_.force_spill, [this](Variable forced) {
      const visa::Variable& root = kernel_.variables[kernel_.RootOf(visa::VarId(forced.id))];
      return NeverSpills(root.file) ||
             (root.file == File::kGrf && root.placed() && !Usable().Contains(root.location / kernel_.grf_bytes()));
    });
  }

  // Nothing can arrive in a function's callee-save registers, or in its argument area.
  bool InputsLackCallerSaves() const {
    const RegisterSet area = RegisterSet::Range(abi_.first_argument, abi_.first_argument + abi_.argument_rows);
    return grfs_.inputs > LongestRun(Pool() & abi_.CallerSave() & ~area & ~grfs_.named);
  }

  // Nor can a function leave anything in its callee-save registers.
  bool OutputsLackCallerSaves() const {
    return grfs_.outputs > LongestRun(PoolForVariables() & abi_.CallerSave() & ~grfs_.named);
  }

  bool OutputsFillCallerSaves() const {
    const RegisterSet results = RegisterSet::Range(abi_.first_argument, abi_.first_argument + abi_.result_rows);
    return kernel_.IsFunction() &&
           grfs_.outputs >= (PoolForVariables() & abi_.CallerSave() & ~results & ~grfs_.named).Count();
  }
  bool IsTooSmallForAbi() const {
    return has_stack_ && abi_.first_argument + abi_.argument_rows > abi_.first_callee_save;
  }
  bool PinsCallerSave() const { return kernel_.HasStackCalls() && (Pinned() & abi_.CallerSave()).Any(); }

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
    const bool full_at_entry =
        SetAside() + grfs_.inputs > (Pool() & ~grfs_.named).Count() || grfs_.inputs > LongestRun(pool & ~grfs_.named);
    return full_at_entry || ReservedSpaceLacksCalleeSaves() || grfs_.operands + grfs_.unspillable > LongestRun(pool);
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
    const Demand demand = DemandOn(kernel_, file, at_);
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
  int MostScratch() const {
    const int rows = grfs_.total + (has_stack_ ? kernel_.grf_count : 0);
    return std::max(kernel_.private_bytes, options_.spill_offset_bytes) + (rows + 1) * kernel_.grf_bytes();
  }
  bool LacksScratch() const { return MostScratch() > rules_.max_scratch_bytes; }
  bool PassesHwordReach() const { return OnlyHwords() && MostScratch() > visa::kHwordReachBytes; }
  bool HasFrameAndOnlyHwords() const { return has_stack_ && OnlyHwords(); }
  bool HasUnsizedScratch() const {
    return options_.spill_offset_bytes == 0 && FindUnsizedScratchAccess(kernel_).valid();
  }

  const Kernel& kernel_;
  const Options& options_;
  visa::InstId at_;  // the instruction that the error names, if any
  const visa::IntelRules& rules_;
  visa::Abi abi_;
  bool has_stack_;
  Demand grfs_;
};

}  // namespace

std::optional<Refusal> JustifyRefusal(const Kernel& kernel, const Options& options, const absl::Status& error) {
  if (absl::IsAborted(error)) return options.give_up_above_rows ? std::optional(Refusal::kTraffic) : std::nullopt;
  if (!absl::IsResourceExhausted(error) && !absl::IsInvalidArgument(error)) return std::nullopt;
  if (const std::optional<regalloc::Shortage> shortage = regalloc::ShortageOf(error))
    return RefusalJudge(kernel, options, shortage->instruction).LackOfRoomIn(shortage->file);
  return RefusalJudge(kernel, options, {}).CauseIn(ToStd(error.message()));
}

std::string_view NameOf(Refusal refusal) {
  constexpr std::array<std::string_view, kRefusalCount> kNames = {
      "invalid input",   "unsupported form", "too few GRFs",       "too few flags",           "too few address words",
      "no room for EOT", "stack-call ABI",   "too little scratch", "traffic above the limit", "no such instruction"};
  return kNames[static_cast<int>(refusal)];
}

}  // namespace spillway::stress
