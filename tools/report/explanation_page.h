// Reports as one page that needs no other file. page.html, page.css and the scripts are built into the program, and
// the facts go into the page as JSON, which the scripts draw.
#pragma once

#include <span>
#include <string>

#include "tools/report/kernel_report.h"

namespace spillway::tools {

// With more than one report, the page opens with an overview of them.
absl::StatusOr<std::string> ExplanationPage(std::span<const KernelReport> reports);

}  // namespace spillway::tools
