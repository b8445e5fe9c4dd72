// The instructions with which code steers round the faults that a target lists.
//
//   kClearAccumulatorAtEnd   (W) mov (16) acc0.0:f 0        before the message that ends the thread
//   kCselBeforeEnd           a word and a float csel        in the same place, with more than 128 GRFs
//   kCselBeforeDivergence    a word csel                    before a branch or a response that only some channels take
//
// Such a csel selects r1 into itself. It changes nothing, but displaces the sources that its pipe keeps from the last
// instruction, which could otherwise be taken for newer contents of their registers.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::visa {

void AddWorkarounds(Kernel& kernel);

}  // namespace spillway::visa
