// The search keeps each input that reaches a new instruction, and varies those. An instruction counts as run only on an
// input for which both kernels were compared and agreed. Effort is counted in emulated work, never by the clock.
//
// Where inputs get no further, a branch is inverted in both kernels. Allocation is right on all paths or it is wrong.
#include "tools/emulate/search.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "tools/emulate/rules.h"
#include "tools/emulate/spills.h"
#include "tools/emulate/trial.h"
#include "visa/support/status.h"

namespace spillway::tools::emulate {
namespace {

// The work of a search that has reached all it wants, that has reached enough, and that has not.
constexpr double kLeastWork = 1.2e6;
constexpr double kUsualWork = 4e6;
constexpr double kMostWork = 16e6;
// A wrong value can hide on one input behind an overflow or a `sel`.
constexpr int kLeastRuns = 8;
constexpr int kAmpleRuns = 48;
// How often each branch with code behind it that has not run is inverted, at the least.
constexpr int kLeastInversions = 3;
// IGC may misplace any operand, not only those of spill code.
constexpr double kInstructionReach = 0.9;

bool HaveSameForks(const Program& a, const Program& b) {
  const auto shape_of = [](const Program& program) {
    std::vector<int> shape;
    for (const Instruction& inst : program.instructions) {
      if (inst.fork.valid()) shape.push_back(inst.lanes);
      if (inst.loop.valid() || inst.opcode == Opcode::kCall) shape.push_back(0);
    }
    return shape;
  };
  return shape_of(a) == shape_of(b);
}

class Search {
 public:
  Search(const Kernel& before, const Kernel& after, const CompareOptions& options)
      : before_{before},
        after_{after},
        code_(after.program),
        options_(options),
        maker_(before, options.seed),
        random_(options.seed + 1) {
    may_steer_ = HaveSameForks(before.program, code_);
    input_at_.Assign(code_.forks.size(), -1);
    inversions_.Assign(code_.forks.size());
    seen_.Assign(after.program.instructions.size());
    agreed_.Assign(after.program.instructions.size());
    for (const InstructionId id : after.program.instructions.ids()) {
      counts_.instructions += Counts(id);
      counts_.spill_messages += IsSpill(id);
      unseen_stores_ += IsStore(id);
    }
  }

  absl::StatusOr<Comparison> Run() {
    for (int attempt = 0; !IsDone(); ++attempt) {
      Input input = NextInput();
      // Every third has a partial dispatch mask.
      if (attempt % 3 == 2) input.channels = random_.Between(1, input.channels - 1);
      SPILLWAY_RETURN_IF_ERROR(Try(input));
    }
    if (Shortfall().empty()) return counts_;
    if (counts_.runs == 0) return absl::FailedPreconditionError("the old code cannot be run: " + undefined_);
    return absl::FailedPreconditionError(
        Concat("made-up inputs ", Shortfall(),
               undefined_.empty() ? "" : "; on others, the old code is undefined: " + undefined_));
  }

 private:
  bool IsSpill(InstructionId id) const {
    const MessageId message = code_.instructions[id].message;
    return message.valid() && code_.messages[message].is_spill;
  }

  bool IsStore(InstructionId id) const {
    const MessageId message = code_.instructions[id].message;
    if (!message.valid() || IsSpill(id)) return false;
    const Message::Action action = code_.messages[message].action;
    return action == Message::Action::kStore || action == Message::Action::kAtomic;
  }

  bool Counts(InstructionId id) const {
    const Instruction& inst = code_.instructions[id];
    const bool is_idle =
        IsArithmetic(inst.opcode) && inst.dst.kind == Operand::Kind::kNull && inst.condition == Condition::kNone;
    return inst.opcode != Opcode::kNop && inst.opcode != Opcode::kIllegal && !is_idle;
  }

  // Empty once enough has run.
  std::string Shortfall() const {
    if (counts_.spill_messages_run < options_.reach * counts_.spill_messages)
      return Concat("reach only ", counts_.spill_messages_run, " of ", counts_.spill_messages, " spills and fills");
    if (counts_.instructions_run < kInstructionReach * counts_.instructions)
      return Concat("reach only ", counts_.instructions_run, " of ", counts_.instructions, " instructions");
    return unseen_stores_ == 0 ? "" : Concat("do not reach ", unseen_stores_, " of the stores and atomics");
  }

  bool IsDone() const {
    const double work = static_cast<double>(work_) / options_.effort;
    if (work >= kMostWork) return true;
    if (telling_runs_ < kLeastRuns || !Shortfall().empty() || !OpenForks(kLeastInversions).empty()) return false;
    const bool has_all =
        counts_.spill_messages_run == counts_.spill_messages && counts_.instructions_run >= 0.97 * counts_.instructions;
    return work >= kUsualWork || (has_all && HasTriedPlainInputs());
  }

  bool HasTriedPlainInputs() const {
    return static_cast<double>(work_) >= kLeastWork * options_.effort || telling_runs_ >= kAmpleRuns;
  }

  // The branches that an input gets to, with code behind them that has not run, and with fewer inversions than that.
  std::vector<ForkId> OpenForks(int inversions) const {
    std::vector<ForkId> open;
    for (const ForkId fork : code_.forks.ids()) {
      if (!may_steer_ || input_at_[fork] < 0 || inversions_[fork] >= inversions) continue;
      const InstructionId at = code_.forks[fork];
      if (IsUnseen(at.next()) || IsUnseen(code_.instructions[at].uip)) open.push_back(fork);
    }
    return open;
  }

  std::optional<Input> SteeredInput() {
    std::vector<ForkId> open = OpenForks(kLeastInversions);
    if (open.empty()) open = OpenForks(std::numeric_limits<int>::max());
    if (open.empty()) return std::nullopt;
    const ForkId fork = open[random_.Below(Count(open))];
    ++inversions_[fork];
    Input input = kept_[input_at_[fork]];
    if (random_.Percent(30)) input = maker_.Vary(input);
    input.channels = before_.kernel.interface.contract.simd;
    input.inverted.push_back(fork);
    return input;
  }

  bool IsUnseen(InstructionId at) const {
    while (code_.instructions[at].opcode == Opcode::kNop || code_.instructions[at].opcode == Opcode::kJoin)
      at = at.next();
    return agreed_[at] == 0;
  }

  Input NextInput() {
    if (HasTriedPlainInputs() && random_.Percent(60)) {
      if (std::optional<Input> input = SteeredInput()) return *std::move(input);
    }
    if (kept_.empty() || random_.Percent(25)) return maker_.Fresh();
    if (most_reached_ > 0 && random_.Percent(40)) return maker_.Vary(deepest_);
    // The later ones have got further.
    return maker_.Vary(kept_[std::max(random_.Below(Count(kept_)), random_.Below(Count(kept_)))]);
  }

  absl::Status Try(const Input& input) {
    const int64_t size = code_.instructions.size();
    Trial trial(before_, after_, input, random_.Percent(12) ? 150'000 + 8 * size : 15'000 + 3 * size);
    int reached = 0;
    bool is_new = false;
    bool adds = false;
    for (const InstructionId id : seen_.ids()) {
      if (trial.result().reached[id] == 0) continue;
      ++reached;
      is_new |= std::exchange(seen_[id], 1) == 0;
      adds |= agreed_[id] == 0;
    }
    // One that leaves at once is not worth a second run.
    const bool is_deep = 2 * reached >= most_reached_ && (trial.stores() > 0 || !has_stored_);
    Verdict verdict;
    if (adds || trial.failed() || (is_deep && telling_runs_ < kAmpleRuns)) verdict = trial.Judge();
    work_ += trial.work() + size / 16;
    if (verdict.kind == Verdict::Kind::kDifferent)
      return WrongResult(verdict.reason, input.inverted.empty() ? "" : ", with a branch inverted");
    if (verdict.kind == Verdict::Kind::kUndefined && !verdict.reason.empty()) undefined_ = verdict.reason;
    const bool agrees = verdict.kind == Verdict::Kind::kSame;
    if (is_new || (agrees && adds)) kept_.push_back(input);
    if (!agrees) return absl::OkStatus();
    for (const ForkId fork : code_.forks.ids()) {
      if (input_at_[fork] < 0 && trial.result().reached[code_.forks[fork]] != 0) input_at_[fork] = Count(kept_) - 1;
    }
    if (reached >= most_reached_ && input.inverted.empty()) {
      most_reached_ = reached;
      deepest_ = input;
    }
    has_stored_ |= trial.stores() > 0;
    telling_runs_ += is_deep;
    Credit(trial.result());
    return absl::OkStatus();
  }

  void Credit(const RunResult& result) {
    ++counts_.runs;
    for (const InstructionId id : agreed_.ids()) {
      if (result.reached[id] == 0 || std::exchange(agreed_[id], 1) != 0) continue;
      counts_.instructions_run += Counts(id);
      counts_.spill_messages_run += IsSpill(id);
      unseen_stores_ -= IsStore(id);
    }
  }

  Contender before_;
  Contender after_;
  const Program& code_;  // the new one
  const CompareOptions& options_;
  InputMaker maker_;
  Random random_;
  std::vector<Input> kept_;
  bool may_steer_ = false;
  IdVector<ForkId, int> input_at_;  // one of those kept that gets there, or -1
  IdVector<ForkId, int> inversions_;
  Input deepest_;
  int most_reached_ = 0;
  IdVector<InstructionId, uint8_t> seen_;
  IdVector<InstructionId, uint8_t> agreed_;
  Comparison counts_;
  int unseen_stores_ = 0;
  int telling_runs_ = 0;  // that went deep, and agreed
  int64_t work_ = 0;
  bool has_stored_ = false;
  std::string undefined_;  // the last reason for that verdict
};

}  // namespace

absl::StatusOr<Comparison> CompareLoaded(Kernel before, Kernel after, const CompareOptions& options) {
  if (before.interface.contract != after.interface.contract)
    return WrongResult("the new metadata gives the kernel other arguments, or another width");
  std::array<ScratchSlot, 2>& scratch = after.interface.scratch;
  for (int slot = 0; slot < 2; ++slot) {
    // Allocation does not move private memory, whatever the new metadata counts as such.
    scratch[slot].private_bytes = before.interface.scratch[slot].private_bytes;
    if (scratch[slot].size < std::min(scratch[slot].private_bytes, before.interface.scratch[slot].size))
      return WrongResult("the new metadata declares too little scratch for the private memory");
  }
  const Bytes private_bytes = std::max(scratch[0].private_bytes, scratch[1].private_bytes);
  MarkSpills(before.program, private_bytes);
  MarkSpills(after.program, private_bytes);
  if (const absl::Status rules = CheckRules(after.program, std::max(scratch[0].size, scratch[1].size)); !rules.ok())
    return WrongResult("in the new code, ", rules.message());
  return Search(before, after, options).Run();
}

}  // namespace spillway::tools::emulate
