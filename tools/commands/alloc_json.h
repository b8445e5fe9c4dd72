// The JSON that `spillsim alloc` writes. Its keys are a promise; docs/cli.md lists them.
#pragma once

#include <span>
#include <string>

#include "spillway/result.h"

namespace spillway::tools {

struct AllocSummary {
  std::string name;
  const Result& result;
  std::span<const Relocation> relocations;
  double alloc_microseconds = 0;
  bool verified = false;
  double estimated_cycles = 0;
};

// One line.
std::string SummaryJson(const AllocSummary& summary);
// One line. The result must have its locations.
std::string DebugInfoJson(const AllocSummary& summary);

}  // namespace spillway::tools
