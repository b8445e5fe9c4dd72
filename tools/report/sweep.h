// What a kernel would cost in each register mode of its platform.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "regalloc/driver/allocate.h"
#include "tools/report/subjects.h"

namespace spillway::tools {

struct SweptMode {
  int grf_count = 0;
  int threads_per_eu = 0;
  absl::StatusOr<regalloc::AllocStats> stats;
};

struct Sweep {
  std::vector<SweptMode> modes;  // smallest first
  // A budget that needs no spill, where one GRF less does. Nothing if every mode spills.
  std::optional<int> smallest_budget;
};

// Fails only if no mode can hold the kernel.
absl::StatusOr<Sweep> SweepModes(const visa::Kernel& kernel);

std::string SweepText(const Subject& subject, const Sweep& sweep);
std::string SweepJson(const Subject& subject, const Sweep& sweep);

}  // namespace spillway::tools
