// When each instruction would issue if registers were no object. Planning and colouring try to keep to that.
#pragma once

#include <span>
#include <vector>

#include "spill/problem/files.h"
#include "spill/problem/program.h"
#include "visa/target/scheduler.h"

namespace spillway::spill {

// The cycles for which a spill, a fill, a move or a repeat holds up the next instruction.
inline constexpr int kTransferIssue = 2;

// Cycles are those that one thread feels.
class Timetable {
 public:
  void Build(const Program& program, std::span<const RowSpace> files);

  // From the start of the step's block. A step that the host did not write goes with the next that it did.
  int StartOf(const Program& program, int step) const {
    const BlockId block = program.steps.BlockAt(step);
    const int inst = program.steps.NextHostInstruction(step);
    return inst == program.steps.NextHostInstruction(program.steps.TailOf(block) + 1) ? cycles_[block] : starts_[inst];
  }
  int CyclesOf(BlockId block) const { return cycles_[block]; }

 private:
  std::vector<int> starts_;  // by instruction
  IdVector<BlockId, int> cycles_;
};

inline visa::Timing TimingOf(const host::Instruction& inst) {
  static_assert(static_cast<int>(host::Memory::kBarrier) == static_cast<int>(visa::Memory::kBarrier));
  return {inst.latency, inst.issue, static_cast<visa::Memory>(inst.memory), inst.address_space};
}
inline int ThreadsOf(const Code& code) { return code.target().description().modes[code.mode()].threads; }
// The part of a latency that a thread of the problem's mode has to wait.
int Felt(const Code& code, int latency);

}  // namespace spillway::spill
