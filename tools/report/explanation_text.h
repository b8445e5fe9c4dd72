// Reports as text.
#pragma once

#include <span>
#include <string>

#include "tools/report/kernel_report.h"

namespace spillway::tools {

// Without `everything`, each list has only its first few entries.
std::string ExplanationText(const KernelReport& report, bool everything);

// One line for each kernel in the order given, and then the answer for the first.
std::string OverviewText(std::span<const KernelReport> reports);

}  // namespace spillway::tools
