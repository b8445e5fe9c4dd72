// The time axis of allocation.
//
// Each block is a head *step*, a step for each instruction of its body, and a tail step. The head is the block's
// join and the tail its branch or call, whether or not it has them, so code can be inserted before every step but a
// head. A step has two *ticks*: sources are read in the first, and results written in the second.
#pragma once

#include <span>
#include <vector>

#include "spill/problem/code.h"
#include "spill/problem/flow.h"
#include "spill/problem/kinds.h"

namespace spillway::spill {

constexpr int ReadTick(int step) { return 2 * step; }
constexpr int WriteTick(int step) { return 2 * step + 1; }
constexpr int StepOfTick(int tick) { return tick >> 1; }
constexpr bool IsWriteTick(int tick) { return (tick & 1) != 0; }

// The ticks from `begin` up to, but without, `end`.
struct Segment {
  int begin = 0;
  int end = 0;

  int length() const { return end - begin; }
  bool Covers(int tick) const { return begin <= tick && tick < end; }
  bool Overlaps(Segment other) const { return begin < other.end && other.begin < end; }
  friend bool operator==(Segment, Segment) = default;
};

class Steps {
 public:
  struct Insertion {
    int before_step = 0;
    InstId inst;
  };

  void Number(const host::Problem& problem, const Flow& flow);
  // Gives each instruction a step of its own. They must be in order, and every later step changes its number.
  void Insert(std::span<const Insertion> insertions);

  int count() const { return Count(block_at_); }
  int tick_count() const { return ReadTick(count()); }
  BlockId BlockAt(int step) const { return block_at_[step]; }
  int HeadOf(BlockId block) const { return heads_[block]; }
  int TailOf(BlockId block) const { return heads_[block.next()] - 1; }
  Segment TicksOf(BlockId block) const { return {ReadTick(HeadOf(block)), ReadTick(HeadOf(block.next()))}; }
  // Invalid for a head or a tail that has no instruction.
  InstId InstAt(int step) const { return contents_[step].inst; }
  // The first of the host's instructions at the step or after it. The step may be one past the last.
  int NextHostInstruction(int step) const { return contents_[step].next_of_host; }
  IdRange<InstId> HostInstructionsOf(BlockId block) const {
    return {InstId(NextHostInstruction(HeadOf(block))), InstId(NextHostInstruction(TailOf(block) + 1))};
  }

 private:
  struct Content {
    InstId inst;
    int next_of_host = 0;
  };

  IdVector<BlockId, int> heads_;  // and one more, for the end
  std::vector<BlockId> block_at_;
  std::vector<Content> contents_;  // and one more
};

}  // namespace spillway::spill
