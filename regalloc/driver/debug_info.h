// Where each variable of the input lives in the allocated code.
#pragma once

#include <vector>

#include "regalloc/driver/insight.h"

namespace spillway::regalloc {

// The insight's locations, with their instruction ranges as indices into `output`, at whatever stage that is.
// A range starts and ends at instructions of the input, so it never covers the code that moves a value.
std::vector<Location> LocationsInOutput(const Insight& insight, const visa::Kernel& output);

}  // namespace spillway::regalloc
