// The author's names, from the LLVM text that a dump has beside the vISA.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spillway::tools {

// For each vISA instruction, by its `$N`: the variable of the source whose value it computes, or an empty string.
// `code` is the `.visa.ll` file, and `module` the `_codegen.ll` file. Both need debug information.
std::vector<std::string> ReadValueNames(std::string_view code, std::string_view module, int instructions);

// The arrays that a kernel of an `_optimized.ll` file has not split into registers, as `query (96 x float, line 5)`.
std::vector<std::string> ReadPrivateArrays(std::string_view module, std::string_view kernel);

}  // namespace spillway::tools
