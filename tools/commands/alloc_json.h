// The JSON that `spillsim alloc` writes. Its keys are a promise; docs/cli.md lists them.
#pragma once

#include <span>
#include <string>

#include "regalloc/driver/allocate.h"
#include "visa/asm/assembly.h"

namespace spillway::tools {

struct AllocSummary {
  std::string name;
  const visa::Kernel& input;
  const regalloc::Allocation& allocation;
  std::span<const visa::Relocation> relocations;
  double alloc_microseconds = 0;
  bool verified = false;
};

// One line.
std::string SummaryJson(const AllocSummary& summary);
// One line. The allocation must have its insight.
std::string DebugInfoJson(const AllocSummary& summary);

}  // namespace spillway::tools
