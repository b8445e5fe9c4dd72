// One row of a table for each kernel, for the text and for the page.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/report/kernel_report.h"

namespace spillway::tools {

std::vector<std::string> OverviewHeadings();
// IGC's figures. Without a listing they are ours, and the row says so.
std::vector<std::string> OverviewCells(const KernelReport& report, bool with_platform);

std::string PlatformOf(const KernelReport& report);
bool PlatformsDiffer(std::span<const KernelReport> reports);

}  // namespace spillway::tools
