// A static estimate of the time that one thread takes.
#pragma once

#include "visa/flow/loops.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

// Schedules each block of an allocated kernel on its registers, and sums by the weights of the blocks.
double EstimateCycles(const Kernel& kernel, const LoopForest& loops);

}  // namespace spillway::visa
