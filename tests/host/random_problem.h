// Valid problems from a seed, which together use every field of <spillway/problem.h>.
#pragma once

#include <cstdint>

#include "tests/host/machines.h"

namespace spillway::testing {

// Most have too few registers to do without spills, and some have too few for any answer.
host::Problem RandomProblem(MachineKind kind, uint64_t seed);

}  // namespace spillway::testing
