// Follows every variable through the register file and the listing, for the page.
#pragma once

#include "tools/report/explain.h"

namespace spillway::tools {

Timeline MakeTimeline(const visa::Kernel& input, const Explained& explained);

}  // namespace spillway::tools
