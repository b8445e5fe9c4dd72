// Runs a problem on its variables and its answer on registers, side by side. It shares no code with host::Check.
#pragma once

#include <cstdint>
#include <string>

#include "spillway/host.h"

namespace spillway::testing {

// The seed picks the branches, the predicates and the values. Returns the first read that differs or place that is
// forbidden, or nothing. The answer's indices must be valid.
std::string FindDifference(const host::Machine& machine, const host::Problem& problem, const host::Answer& answer,
                           uint64_t seed);

}  // namespace spillway::testing
