// A channel that is off waits at an instruction, and comes back on when the thread gets there.
#include "tools/emulate/machine/run.h"

#include <algorithm>
#include <utility>

#include "tools/emulate/machine/execute.h"
#include "visa/support/strings.h"

namespace spillway::tools::emulate {
namespace {

// The second half of a wide instruction reads after the first has written. For direct operands, a static rule sees to
// it that this makes no difference.
bool ReadsItsOwnResult(const Thread& thread, const Instruction& inst, Mask enabled) {
  const int size = SizeOf(inst.dst.type);
  const int half = inst.lanes / 2;
  if (half == 0 || inst.dst.kind == Operand::Kind::kNull) return false;
  const int first = LocateLane(thread, inst.dst, 0);
  if (first / thread.grf_bytes == LocateLane(thread, inst.dst, inst.lanes - 1) / thread.grf_bytes) return false;
  const ByteRange written{first, LocateLane(thread, inst.dst, half - 1) + size};
  for (int index = 0; index < inst.source_count; ++index) {
    const Operand& source = inst.src[index];
    if (!source.is_indirect() && !(source.is_grf() && inst.dst.is_indirect())) continue;
    for (int lane = half; lane < inst.lanes; ++lane) {
      const int byte = LocateLane(thread, source, lane);
      if (HasLane(enabled, lane) && written.Overlaps({byte, byte + SizeOf(source.type)})) return true;
    }
  }
  return false;
}

void ExecuteArithmetic(Thread& thread, const Instruction& inst, Mask enabled) {
  const Operand& source = inst.src[0];
  if (inst.copies_bits && inst.opcode == Opcode::kMov && inst.dst.is_grf() && source.is_grf() && source.stride == 1 &&
      inst.dst.stride == 1 && enabled == AllLanes(inst) && !inst.writes_accumulator) {
    std::memmove(&thread.registers[inst.dst.byte], &thread.registers[source.byte], inst.lanes * SizeOf(source.type));
    return;
  }
  if ((source.is_indirect() || inst.src[1].is_indirect() || inst.dst.is_indirect()) &&
      ReadsItsOwnResult(thread, inst, enabled))
    return thread.Fail("reads what its first half writes");
  if (IsFloat(source.type) && !inst.copies_bits) return ExecuteFloat(thread, inst, enabled);
  ExecuteInteger(thread, inst, enabled);
}

int WorkOf(const Message& message, int lanes, int grf_bytes) {
  if (message.is_spill) return 1;
  if (message.shape == Message::Shape::kBlock2d) return (message.dst.rows + message.src1.rows).count * grf_bytes / 8;
  const int elements = message.elements * (message.shape == Message::Shape::kBlock ? 1 : lanes);
  return 1 + elements / (message.action == Message::Action::kLoad ? 4 : 1);
}

class Runner {
 public:
  Runner(Thread& thread, const RunLimits& limits)
      : thread_(thread),
        program_(thread.program),
        limits_(limits),
        waiting_(program_.instructions.size()),
        called_(thread.active) {
    result_.reached.Assign(program_.instructions.size());
  }

  RunResult Run(InstructionId at, const Watcher& watcher) && {
    while (at.valid()) {
      const Instruction& inst = program_.instructions[at];
      thread_.active |= std::exchange(waiting_[at], 0);
      thread_.Set(kChannelEnableAt, thread_.active);
      if (watcher) watcher(inst);
      at = Step(at, inst);
      if (++result_.work > limits_.work) thread_.Fail("is in a loop that does not end");
      if (!thread_.fault.empty()) {
        thread_.fault = Concat(Describe(inst), " ", thread_.fault);
        break;
      }
    }
    return std::move(result_);
  }

 private:
  // A loop that has been repeated and not yet left. One that is invalid stands for a call.
  struct OpenLoop {
    LoopId loop;
    int64_t trips = 0;
  };

  InstructionId Step(InstructionId at, const Instruction& inst) {
    if (IsBranch(inst.opcode)) {
      result_.reached[at] = 1;
      const InstructionId next = Branch(at, inst);
      TrackLoops(at, inst, next);
      return next;
    }
    const Mask enabled = EnabledLanes(thread_, inst);
    if (inst.opcode == Opcode::kIllegal) thread_.Fail("is illegal");
    if (enabled == 0) return at.next();
    result_.reached[at] = 1;
    if (IsArithmetic(inst.opcode)) {
      ExecuteArithmetic(thread_, inst, enabled);
    } else if (IsDpas(inst.opcode)) {
      result_.work += 40;
      ExecuteDpas(thread_, inst, enabled);
    } else if (inst.message.valid()) {
      const Message& message = program_.messages[inst.message];
      if (message.action == Message::Action::kEnd) return {};
      result_.work += WorkOf(message, inst.lanes, thread_.grf_bytes);
      ExecuteMessage(thread_, inst, enabled);
    }
    return at.next();
  }

  // The loop that is on its last trip, or null.
  const Loop* LoopToLeave() const {
    if (open_.empty() || !open_.back().loop.valid()) return nullptr;
    const bool leaves = open_.back().trips >= limits_.trips || result_.repeats != kNoLimit;
    return leaves ? &program_.loops[open_.back().loop] : nullptr;
  }

  // The channels that go to the branch's target. For `jmpi` it is all or none.
  Mask Takers(const Instruction& inst) {
    const Mask everyone = inst.opcode == Opcode::kJmpi ? ~Mask{0} : thread_.active;
    const Mask lanes = PredicateLanes(thread_, inst);
    Mask takers = inst.lanes == 1 ? (lanes != 0 ? everyone : 0) : lanes << inst.first_channel & everyone;
    if (std::ranges::count(limits_.inverted, inst.fork) != 0) takers = everyone & ~takers;
    if (inst.opcode == Opcode::kIf) return everyone & ~takers;
    const Loop* const loop = LoopToLeave();
    if (loop == nullptr || inst.predicate == Predicate::kNone || FamilyOf(inst.opcode) == Family::kCallOrReturn)
      return takers;
    const Mask forced = inst.uip == loop->head ? 0 : loop->Contains(inst.uip) ? takers : everyone;
    result_.cut_short |= forced != takers;
    return forced;
  }

  void Park(Mask channels, InstructionId at) {
    waiting_[at] |= channels;
    thread_.active &= ~channels;
  }

  InstructionId Branch(InstructionId at, const Instruction& inst) {
    if (inst.opcode == Opcode::kJoin) return thread_.active == 0 ? inst.jip : at.next();
    const Mask takers = Takers(inst);
    if (inst.opcode == Opcode::kJmpi) return takers != 0 ? inst.uip : at.next();
    if (inst.opcode == Opcode::kRet) return Return(at, inst, takers);
    if (inst.opcode == Opcode::kCall || inst.uip <= at) {
      if (takers == 0) return at.next();
      Park(thread_.active & ~takers, at.next());
      if (inst.opcode == Opcode::kCall) {
        thread_.Set<int32_t>(inst.dst.byte, program_.instructions[at.next()].address);
        thread_.Set<Mask>(inst.dst.byte + 4, std::exchange(called_, takers));
        open_.emplace_back();
      }
      return inst.uip;
    }
    Park(takers, inst.uip);
    const bool goes_on = thread_.active != 0 || (inst.opcode == Opcode::kElse && waiting_[at.next()] != 0);
    return goes_on ? at.next() : inst.jip;
  }

  InstructionId Return(InstructionId at, const Instruction& inst, Mask takers) {
    const InstructionId target = program_.InstructionAt(thread_.Get<int32_t>(inst.src[0].byte));
    if (!target.valid() || target.index() == 0 || program_.instructions[target.previous()].opcode != Opcode::kCall) {
      thread_.Fail("has lost its return address");
      return at;
    }
    Park(takers, target);
    called_ &= ~takers;
    if (called_ != 0) return at.next();
    called_ = thread_.Get<Mask>(inst.src[0].byte + 4);
    while (!open_.empty() && open_.back().loop.valid()) open_.pop_back();
    if (!open_.empty()) open_.pop_back();
    return target;
  }

  void TrackLoops(InstructionId at, const Instruction& inst, InstructionId next) {
    while (!open_.empty() && open_.back().loop.valid() && !program_.loops[open_.back().loop].Contains(next))
      open_.pop_back();
    if (!inst.loop.valid() || next > at) return;
    if (open_.empty() || open_.back().loop != inst.loop) open_.push_back({inst.loop, 1});
    ++open_.back().trips;
    ++repeats_;
    if (repeats_ >= limits_.repeats || result_.work >= limits_.hurry_work)
      result_.repeats = std::min(result_.repeats, repeats_);
  }

  Thread& thread_;
  const Program& program_;
  RunLimits limits_;
  IdVector<InstructionId, Mask> waiting_;
  Mask called_;  // the channels that have yet to return
  std::vector<OpenLoop> open_;
  int64_t repeats_ = 0;
  RunResult result_;
};

}  // namespace

RunResult Run(Thread& thread, InstructionId entry, const RunLimits& limits, const Watcher& watcher) {
  return Runner(thread, limits).Run(entry, watcher);
}

}  // namespace spillway::tools::emulate
