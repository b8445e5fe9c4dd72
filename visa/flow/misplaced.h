// The part that both checkers use to judge a new order of instructions. The allocator does not use it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace spillway::visa {

// An order is right if each instruction finds, in all that it touches, as many earlier writes as it did before. Then
// the writes have kept their order, and every read has stayed between the same two.
class OrderJudge {
 public:
  // Starts the next instruction of the old order. Nothing may pass a barrier, or the start of a block.
  void AddInstruction(bool starts_block, bool is_barrier);
  // `owner` and `unit` together name something that can be written.
  void Touch(int owner, int unit, bool writes);

  // `order` has the old number of the instruction at each position.
  bool IsPermutation(std::span<const int> order) const;
  // The old number of the first instruction that runs too soon or too late.
  std::optional<int> FindMisplaced(std::span<const int> order) const;

 private:
  struct Access {
    std::pair<int, int> unit;
    bool writes;
  };
  struct Step {
    int run;  // of instructions between barriers
    std::vector<Access> accesses;
  };

  std::vector<Step> steps_;
  bool follows_barrier_ = true;
};

}  // namespace spillway::visa
