// The parts of vISA that Spillway knows and does not lower.
#pragma once

#include <string>
#include <string_view>

namespace spillway::visa {

// The error for an instruction or a predefined variable of that kind. Empty for any other name.
std::string WhyUnsupported(std::string_view name);

}  // namespace spillway::visa
