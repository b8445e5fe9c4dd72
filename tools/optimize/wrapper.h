// A SPIR-V module whose one kernel is nothing but inline vISA.
#pragma once

#include <string>
#include <string_view>

namespace spillway::tools {

// The driver puts its own `ret` and its own inputs after the text. So that ours are the only ones, the module ends
// the text by opening a comment.
std::string WrapInSpirv(std::string_view visa, std::string_view kernel, int simd_width);

}  // namespace spillway::tools
