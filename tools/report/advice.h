// What an author can do about IGC's spills.
#pragma once

#include <string>
#include <vector>

#include "tools/report/kernel_report.h"

namespace spillway::tools {

// Sentences; none if IGC does not spill.
std::vector<std::string> AdviceOn(const IgcFacts& igc, const KernelReport& report);

// What kind of values the line computes, where they are last used, and the remedy. Empty if the kind is not known.
std::string AdviceOn(const SpilledLine& line);

// The most work-items that can share an Xe core in this build's mode and width. 0 if that is not known.
int LargestWorkGroup(const IgcBuild& build);
// Empty unless the kernel requires a larger one.
std::string WorkGroupWarning(const IgcBuild& build);

}  // namespace spillway::tools
