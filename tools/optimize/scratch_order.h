// Checks that IGC's scheduler kept the order of our HWord messages, whose dependences it does not know.
#pragma once

#include <string_view>

#include "absl/status/status.h"

namespace spillway::tools {

// Two messages that touch one byte, unless both read it, must stand in the listing in the order of their statements.
absl::Status CheckScratchOrder(std::string_view listing);

}  // namespace spillway::tools
