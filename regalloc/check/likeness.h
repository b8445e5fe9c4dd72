// Whether an instruction of the output does what one of the input does, apart from where its operands are.
#pragma once

#include <cstdint>

#include "regalloc/check/finding.h"

namespace spillway::regalloc::check {

class Likeness {
 public:
  Likeness(const Kernel& input, const Kernel& output)
      : input_(input), output_(output), same_blocks_(input.blocks.size() == output.blocks.size()) {}

  // Labels are compared only if this holds.
  bool same_blocks() const { return same_blocks_; }

  bool Is(const Instruction& original, const Instruction& inst) const;
  // The same, but a repeat may be NoMask and may have a guard.
  bool Repeats(const Instruction& original, const Instruction& inst) const;

 private:
  bool SameOperand(const Instruction& original, const Instruction& inst, Port port) const;
  bool SameNote(const Instruction& original, const Instruction& inst) const;

  const Kernel& input_;
  const Kernel& output_;
  bool same_blocks_;
};

// A hash that is equal for two instructions if one may be the other, or an unguarded repeat of it.
uint64_t ShapeOf(const Instruction& inst);

// Arithmetic that reads and writes nothing but direct operands in allocated files.
bool IsPure(const Instruction& inst);
// A copy that takes each element from the same position in the source as it has in the destination.
bool IsParallelCopy(const Instruction& inst);

}  // namespace spillway::regalloc::check
