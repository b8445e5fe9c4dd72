// Insertions and deletions that are collected first and then applied to a kernel in place, in one pass.
#pragma once

#include <vector>

#include "visa/ir/kernel.h"

namespace spillway::visa {

class Edits {
 public:
  // Calls must come in layout order. `before` may be the end of the block's range.
  void Insert(BlockId block, InstId before, const Instruction& inst) {
    places_.push_back({block, before});
    inserted_.push_back(inst);
  }
  // In any order.
  void Delete(InstId inst) { deleted_.push_back(inst); }

  // Leaves this empty.
  void Apply(Kernel& kernel);

 private:
  struct Place {
    BlockId block;
    InstId before;
  };

  void ApplyDeletions(Kernel& kernel);
  void ApplyInsertions(Kernel& kernel);

  std::vector<Place> places_;
  std::vector<Instruction> inserted_;
  std::vector<InstId> deleted_;
};

}  // namespace spillway::visa
