// The sentences that answer an author's first questions, for the text and for the page. The first is the verdict.
#pragma once

#include <string>
#include <vector>

#include "tools/report/kernel_report.h"

namespace spillway::tools {

std::vector<std::string> IgcAnswer(const IgcFacts& igc);
// Beside IGC's result it gives no advice, since the author ships that one.
std::vector<std::string> OurAnswer(const Explanation& facts, const KernelReport& report);
// A few words, for a list of kernels.
std::string BriefVerdict(const KernelReport& report);

}  // namespace spillway::tools
