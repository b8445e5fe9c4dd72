// Valid problems from a seed, which together use every field of <spillway/problem.h>.
#pragma once

#include <cstdint>

#include "tests/host/machines.h"

namespace spillway::testing {

// Most have too few registers to do without spills, and some have too few for any answer.
host::Problem RandomProblem(MachineKind kind, uint64_t seed);

// Whether a file is so small for what has to be in it at once that the allocator may refuse. This counts without
// liveness and allows for fragments, so it shows that a refusal is near the limit, not that it is past it.
// A file also counts if a result of a subroutine call, or one of a call that is not a whole free variable, needs it.
bool IsNearLimit(const host::Machine& machine, const host::Problem& problem, int file);

}  // namespace spillway::testing
