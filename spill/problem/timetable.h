// When each instruction has to issue so that nothing after it waits, if registers were no object.
//
// A backend is taken to keep the order of a block, but to move an instruction up as far as hides its latency. That is
// mostly a load, with what computes its address. Registers are chosen to be free by then.
#pragma once

#include <vector>

#include "spill/problem/program.h"
#include "visa/target/scheduler.h"

namespace spillway::spill {

// The cycles for which a spill, a fill, a move or a repeat holds up the next instruction.
inline constexpr int kTransferIssue = 2;

// Cycles are those that one thread feels, and count from the start of the block.
class Timetable {
 public:
  struct Entry {
    int start = 0;
    int sources_free = 0;  // when they may be overwritten
    int results_free = 0;
  };

  void Build(const Program& program);

  // For the host's own instructions.
  const Entry& operator[](InstId id) const { return entries_[id]; }
  // A step that the host did not write goes with the next in its block that it did.
  int StartOf(const Program& program, int step) const {
    const BlockId block = program.steps.BlockAt(step);
    const InstId inst(program.steps.NextHostInstruction(step));
    return inst == program.steps.HostInstructionsOf(block).last ? cycles_[block] : entries_[inst].start;
  }

 private:
  // The cycles to the end of the code from the readers of a row's value, and from its next writer.
  struct Ahead {
    int read = 0;
    int write = 0;
  };

  int TimeBlock(const Code& code, IdRange<InstId> instructions, int after);
  int PathFrom(const Code& code, InstId id, int latency, int least);

  IdVector<InstId, Entry> entries_;
  IdVector<BlockId, int> cycles_;
  std::vector<Ahead> rows_;  // then one for each address space
};

inline visa::Timing TimingOf(const host::Instruction& inst) {
  static_assert(static_cast<int>(host::Memory::kBarrier) == static_cast<int>(visa::Memory::kBarrier));
  return {inst.latency, inst.issue, static_cast<visa::Memory>(inst.memory), inst.address_space};
}
inline bool Loads(const host::Instruction& inst) {
  return inst.memory == host::Memory::kLoad || inst.memory == host::Memory::kUpdate;
}
inline int ThreadsOf(const Code& code) { return code.target().description().modes[code.mode()].threads; }
// The part of a latency that a thread of the problem's mode has to wait.
inline int Felt(const Code& code, int latency) { return visa::FeltLatency(latency, ThreadsOf(code)); }

}  // namespace spillway::spill
