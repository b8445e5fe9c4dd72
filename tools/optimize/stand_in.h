// Whether the code of one of IGC's attempts at a kernel can run with the metadata of another.
#pragma once

#include <string_view>

namespace spillway::tools {

// True if the two vISA texts have other statements, but the same attributes, inputs and entries of the binding table.
bool MayStandIn(std::string_view other, std::string_view shipped);

}  // namespace spillway::tools
