// What changed between two versions of a kernel.
#pragma once

#include <string>

#include "tools/report/kernel_report.h"

namespace spillway::tools {

std::string DifferenceText(const KernelReport& before, const KernelReport& after);
std::string DifferenceJson(const KernelReport& before, const KernelReport& after);

}  // namespace spillway::tools
