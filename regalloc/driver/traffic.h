// What the spill messages of an allocated kernel move.
#pragma once

#include "visa/flow/loops.h"
#include "visa/ir/kernel.h"

namespace spillway::regalloc {

struct Traffic {
  // Counts of instructions in the code.
  int spills = 0;
  int fills = 0;
  // Each block counts as often as LoopForest::WeightOf says.
  double weighted_rows = 0;
  double weighted_messages = 0;
  // The end of the highest byte that a spill or a fill addresses.
  int scratch_end_bytes = 0;
};

Traffic CountTraffic(const visa::Kernel& kernel, const visa::LoopForest& loops);

}  // namespace spillway::regalloc
