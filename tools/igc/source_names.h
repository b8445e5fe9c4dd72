// What the author's source calls each value, and where it computes it, from the LLVM text of a dump.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/igc/llvm_module.h"

namespace spillway::tools {

// What is not known is empty.
struct StatementSource {
  std::string name;     // of the variable whose value it computes
  SourceFrame place;    // in the kernel, so for inlined code that of the call
  SourceFrame inlined;  // where such code is written
};

// For each vISA instruction, by its `$N`. `code` is the `.visa.ll` file, and `module` is from `_codegen.ll`.
std::vector<StatementSource> ReadStatementSources(std::string_view code, const LlvmModule& module, int instructions);

// The arrays that a kernel of an `_optimized.ll` file has not split into registers, as `query (96 x float, line 5)`.
std::vector<std::string> ReadPrivateArrays(const LlvmModule& module, std::string_view kernel);

}  // namespace spillway::tools
