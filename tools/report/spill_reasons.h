// The allocator's spill events, summed for each variable and put into words.
#pragma once

#include <vector>

#include "regalloc/driver/insight.h"
#include "tools/report/explanation.h"
#include "tools/report/mentions.h"

namespace spillway::tools {

// Both are ordered by traffic, dearest first.
std::vector<SpilledValue> SpilledValues(const visa::Kernel& kernel, const regalloc::Insight& insight,
                                        const Mentions& mentions);
std::vector<ReadModifyWrite> ReadModifyWrites(const visa::Kernel& kernel, const regalloc::Insight& insight,
                                              const Mentions& mentions);

}  // namespace spillway::tools
