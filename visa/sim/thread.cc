#include "visa/sim/thread.h"

#include <algorithm>
#include <map>
#include <vector>

#include "visa/asm/guard_no_mask.h"
#include "visa/sim/boundary.h"
#include "visa/sim/execute.h"

namespace spillway::visa::sim {
namespace {

// Calls beyond these go to the opaque callee, which bounds recursion.
constexpr int kMaxLinkedDepth = 5;
constexpr int kMaxLinkedCalls = 256;

// A call, of a subroutine or a function, that has not returned.
struct CallFrame {
  BlockId resume;
  Channels callers = 0;  // the channels that were active at the call
  uint64_t return_address = 0;
  std::map<BlockId, Channels> parked;
};

// The blocks that a fused thread is taken through while it skips `skipped`. Guarded code must bear any, so it gets them
// all. Code that is meant to run gets one path that a channel can take, without subroutines.
std::vector<BlockId> WayOfPartner(const Kernel& kernel, IdRange<BlockId> skipped) {
  std::vector<BlockId> way;
  if (!CallsWhileEmpty(kernel)) {
    for (const BlockId block : skipped) way.push_back(block);
    return way;
  }
  std::map<BlockId, BlockId> next;  // for the blocks that lead forward to the end
  const auto arrives = [&](BlockId block) { return block == skipped.last || next.contains(block); };
  const BlockId start = skipped.first.previous();
  for (BlockId block = skipped.last.previous(); block >= start; block = block.previous()) {
    if (kernel.blocks[block].Has(BlockTag::kCall)) continue;
    const Branch branch = BranchOf(kernel, block);
    if (branch.falls_through && arrives(block.next())) {
      next[block] = block.next();
    } else if (arrives(branch.target)) {
      next[block] = branch.target;
    }
  }
  for (auto step = next.find(start); step != next.end() && step->second != skipped.last; step = next.find(step->second))
    way.push_back(step->second);
  return way;
}

class Thread {
 public:
  Thread(Machine& machine, const RunPlan& plan) : machine_(machine), plan_(plan) {}

  RunOutcome Run() {
    machine_.set_active(plan_.dispatch_mask);
    frames_.push_back({BlockId(), plan_.dispatch_mask, NewReturnAddress(), {}});
    EnterProgram(machine_, plan_.program.front(), frames_.back().return_address);
    while (Running()) {
      if (++outcome_.blocks > plan_.give_up_after)
        machine_.GiveUp("the kernel runs on, long after the input has ended");
      if (!kernel().blocks.ids().contains(block_)) machine_.Fail("control runs off the end");
      if (Running()) RunBlock();
    }
    return outcome_;
  }

 private:
  const Kernel& kernel() const { return machine_.kernel(); }
  bool Running() const { return machine_.running() && !machine_.trace().exhausted(); }
  uint64_t NewReturnAddress() { return Mix(machine_.seed(), ++return_addresses_); }

  void RunBlock() {
    if (const auto waiting = frames_.back().parked.extract(block_))
      machine_.set_active(machine_.active() | waiting.mapped());
    if (!machine_.trace().replaying()) plan_.steering.Enter(block_);
    outcome_.instructions += kernel().blocks[block_].instructions.size();
    for (const InstId id : kernel().blocks[block_].instructions) {
      const Instruction& inst = kernel().instructions[id];
      if (plan_.observer) plan_.observer(id, ThreadView(machine_));
      machine_.Announce(inst);
      if (IsBranch(inst.opcode)) return RunBranch(inst);
      if (!plan_.probed.empty() && plan_.probed[id.index()] && IsArithmetic(inst.opcode)) ShowReads(machine_, inst);
      if (Running()) RunInstruction(inst);
      if (!Running()) return;
    }
    block_ = block_.next();
  }

  void RunInstruction(const Instruction& inst) {
    if (inst.opcode == Opcode::kPseudoKill) return Kill(inst.dst());
    RunStraightLine(machine_, inst);
    if (!inst.end_of_thread || inst.inserted()) return;
    ShowExit(machine_);
    End();
  }

  // A kill emits no code, so it cannot change a register that allocation has shared out.
  void Kill(const Operand& operand) {
    if (!operand.is_variable() || (!machine_.unit().is_input() && kernel().variables[operand.variable()].placed()))
      return;
    machine_.memory().Forget(machine_.FindVariable(operand.variable()));
  }

  void End() {
    outcome_.ended = true;
    machine_.Stop();
  }

  void RunBranch(const Instruction& inst) {
    if (IsReturn(inst.opcode)) return Return(inst);
    const Channels taken = ChannelsTaking(inst);
    if (!Running()) return;
    if (IsCall(inst.opcode)) return Call(inst, taken);
    const BlockId target = machine_.unit().BranchAt(block_).target;
    if (inst.opcode == Opcode::kJmpi) {
      block_ = taken != 0 ? target : block_.next();
    } else if (target > block_) {
      Park(taken, target);
      MoveOn();
    } else if (taken != 0) {
      Park(machine_.active() & ~taken, block_.next());
      block_ = target;
    } else {
      MoveOn();
    }
  }

  // Which channels the flag sends to the branch's target. Channels that are off have a defined 0.
  Value WishOf(const Instruction& inst) {
    const bool uniform = inst.opcode == Opcode::kJmpi || inst.no_mask;
    Value wish = machine_.PredicateOf(inst, uniform ? 1 : kChannelCount);
    if (uniform) wish = wish.known() ? Value::Known(0 - wish.bits) : Value();
    if (inst.opcode == Opcode::kIf) wish = Value::Partly(~wish.bits, wish.defined);
    return Value::Partly(wish.bits & machine_.active(), wish.defined | ~uint64_t{machine_.active()});
  }

  Channels ChannelsTaking(const Instruction& inst) {
    const Value wish = WishOf(inst);
    if (!inst.predicated() || machine_.options().exact) {
      if (!wish.known()) machine_.GiveUp("the predicate is undefined");
      return static_cast<Channels>(wish.bits);
    }
    machine_.Open(EventKind::kBranch);
    machine_.Show("the predicate", wish, kDwordBytes);
    if (!machine_.running()) return 0;
    if (machine_.trace().replaying()) return machine_.trace().Decide(0);
    const bool hurry = outcome_.blocks > plan_.hurry_after;
    return machine_.trace().Decide(plan_.steering.Choose({&machine_.unit(), block_, machine_.active(), wish}, hurry));
  }

  void Park(Channels channels, BlockId at) {
    if (channels != 0) frames_.back().parked[at] |= channels;
    machine_.set_active(machine_.active() & ~channels);
  }

  // Goes to the next block or, with no channel left, to the nearest at which some wait.
  void MoveOn() {
    block_ = block_.next();
    if (machine_.active() != 0) return;
    const auto nearest = frames_.back().parked.lower_bound(block_);
    if (nearest == frames_.back().parked.end()) return machine_.Fail("no channel is left");
    if (machine_.options().fused_eus) RunWithNoChannels({block_, nearest->first});
    block_ = nearest->first;
  }

  // The other thread of a fused pair enters these blocks and takes this one along.
  void RunWithNoChannels(IdRange<BlockId> blocks) {
    for (const BlockId block : WayOfPartner(kernel(), blocks)) {
      const bool is_on = kernel().blocks[block].Has(BlockTag::kNoMaskWa) ||
                         (machine_.unit().is_function() && kernel().options.no_mask_wa);
      for (const InstId id : kernel().blocks[block].instructions) {
        const Instruction& inst = kernel().instructions[id];
        const bool runs_anyway = inst.mask_offset == kAlwaysRunsOffset && kernel().simd_size <= kAlwaysRunsOffset;
        if (!inst.inserted() || !inst.no_mask || inst.ends_block() || !(is_on || runs_anyway)) continue;
        machine_.Announce(inst);
        RunInstruction(inst);
      }
    }
  }

  const Unit* LinkedCallee(const Operand& target) {
    if (target.kind != OperandKind::kSymbol || machine_.depth() >= kMaxLinkedDepth ||
        ++linked_calls_ > kMaxLinkedCalls) {
      return nullptr;
    }
    for (const Unit& unit : plan_.program.subspan(1)) {
      if (unit.input().kernel().name == kernel().text[target.symbol()] && unit.input().is_function()) return &unit;
    }
    return nullptr;
  }

  void Call(const Instruction& inst, Channels taken) {
    if (taken == 0) return MoveOn();
    const bool stack_call = inst.opcode == Opcode::kStackCall;
    const CallFrame frame{block_.next(), machine_.active(), NewReturnAddress(), {}};
    machine_.set_active(taken);
    if (stack_call) ShowCall(machine_, inst, block_);
    machine_.StoreReturnAddress(machine_.ExtentOf(inst.dst()), inst.dst().offset, frame.return_address);
    frames_.push_back(frame);
    if (!stack_call) {
      block_ = machine_.unit().BranchAt(block_).target;
    } else if (const Unit* callee = LinkedCallee(inst.src(0))) {
      EnterCallee(machine_, *callee);
      block_ = BlockId(0);
    } else {
      RunOpaqueCallee(machine_);
      Resume();
    }
  }

  void Return(const Instruction& inst) {
    const Operand& source = inst.src(0);
    const uint64_t expected = frames_.back().return_address;
    if (source.is_storage() && !machine_.HoldsReturnAddress(machine_.ExtentOf(source), source.offset, expected)) {
      return machine_.Fail("the return address has been overwritten");
    }
    const bool from_function = inst.opcode == Opcode::kStackReturn;
    if (from_function) ShowReturn(machine_);
    if (from_function && machine_.depth() == 1) return End();
    if (Count(frames_) == 1) return machine_.Fail("there is no call to return from");
    if (from_function) LeaveCallee(machine_);
    Resume();
  }

  void Resume() {
    block_ = frames_.back().resume;
    machine_.set_active(frames_.back().callers);
    frames_.pop_back();
  }

  Machine& machine_;
  const RunPlan& plan_;
  BlockId block_{0};
  std::vector<CallFrame> frames_;
  int linked_calls_ = 0;
  uint64_t return_addresses_ = 0;
  RunOutcome outcome_;
};

}  // namespace

RunOutcome RunThread(Machine& machine, const RunPlan& plan) { return Thread(machine, plan).Run(); }

}  // namespace spillway::visa::sim
