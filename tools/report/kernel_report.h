// All that `explain` knows about one kernel: IGC's result if there is one, and ours if there is an input to allocate.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/report/explain.h"
#include "tools/report/igc_facts.h"

namespace spillway::tools {

// It points into its subject. At least one of the two results is there.
struct KernelReport {
  const Subject* subject = nullptr;
  std::optional<IgcFacts> igc;
  std::optional<Explained> ours;
  std::vector<std::string> notes;
  absl::Status failure;  // it needs more scratch than its machine has, and `ours` is for one with enough
};

// `budget` is that of Options.
absl::StatusOr<KernelReport> MakeReport(const Subject& subject, int budget);

// From the listing, or else from what the vISA says about itself.
std::optional<int> IgcPrivateBytes(const Subject& subject);

// Traffic in loops weighs most, then other traffic, then the sizes. IGC's figures are used where there are any.
bool IsWorse(const KernelReport& a, const KernelReport& b);

}  // namespace spillway::tools
