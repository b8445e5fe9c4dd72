// Sums up spilled values by the line of the source that computes them, and finds that line's text.
#pragma once

#include <span>
#include <vector>

#include "tools/igc/subject.h"
#include "tools/report/explanation.h"

namespace spillway::tools {

// Dearest first; empty without debug information. A value with no name stands for traffic that is no value's.
std::vector<SpilledLine> SpilledLines(std::span<const SpilledValue> values, const Subject& subject);

}  // namespace spillway::tools
