// What changed between two versions of a kernel.
#pragma once

#include <string>

#include "tools/report/explanation.h"

namespace spillway::tools {

std::string DifferenceText(const Explanation& before, const Explanation& after);
std::string DifferenceJson(const Explanation& before, const Explanation& after);

}  // namespace spillway::tools
