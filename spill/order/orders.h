// Orders of a problem's instructions that may spill less than the host's.
#pragma once

#include <vector>

#include "spill/problem/program.h"
#include "spillway/answer.h"

namespace spillway::spill {

// `answer` is for the host's order, and has its trace. Only blocks that want more rows than a file has are changed. No
// two of the orders are the same, and none is the host's.
std::vector<std::vector<int>> ProposeOrders(const Program& program, const host::Answer& answer);

}  // namespace spillway::spill
