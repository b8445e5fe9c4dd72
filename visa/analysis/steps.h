// The time axis of allocation.
//
// Each block is a head step, a step for each instruction of its body, and a tail step. The head is the block's
// join and the tail its branch, whether or not it has them, so code can be inserted before every step but a head.
// A step has two slots: sources are read in the first, and results written in the second.
#pragma once

#include <algorithm>
#include <vector>

#include "visa/ir/kernel.h"

namespace spillway::visa {

constexpr int ReadSlot(int step) { return 2 * step; }
constexpr int WriteSlot(int step) { return 2 * step + 1; }
constexpr int StepOfSlot(int slot) { return slot >> 1; }

// The slots from `begin` up to, but without, `end`.
struct Segment {
  int begin = 0;
  int end = 0;

  int length() const { return end - begin; }
  bool Covers(int slot) const { return begin <= slot && slot < end; }
  bool Overlaps(Segment other) const { return begin < other.end && other.begin < end; }
};

class Steps {
 public:
  void Number(const Kernel& kernel);

  int count() const { return Count(block_at_); }
  int slot_count() const { return ReadSlot(count()); }
  BlockId BlockAt(int step) const { return block_at_[step]; }
  int HeadOf(BlockId block) const { return blocks_[block].head; }
  int TailOf(BlockId block) const { return blocks_[block.next()].head - 1; }
  Segment SlotsOf(BlockId block) const { return {ReadSlot(HeadOf(block)), ReadSlot(HeadOf(block.next()))}; }
  int StepOf(BlockId block, InstId inst) const { return inst.index() - blocks_[block].inst_less_step; }
  // The instruction of the step. For a head or a tail that has none, the one that comes next in the layout.
  InstId InstAt(int step) const {
    const BlockSteps& block = blocks_[block_at_[step]];
    return std::max(block.first, InstId(step + block.inst_less_step));
  }

 private:
  struct BlockSteps {
    int head = 0;
    int inst_less_step = 0;
    InstId first;
  };

  IdVector<BlockId, BlockSteps> blocks_;  // and one more, for the end
  std::vector<BlockId> block_at_;
};

}  // namespace spillway::visa
