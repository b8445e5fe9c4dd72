// Replaces the kernels of a zebin, or of each zebin in an archive, that gain and pass every check.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/emulate/compare.h"
#include "tools/optimize/candidates.h"
#include "tools/optimize/outcome.h"

namespace spillway::tools {

struct OptimizeOptions {
  SearchOptions search;              // its threads are shared among the kernels
  std::vector<std::string> kernels;  // all if there are none
  bool keep_files = false;
  // Is told what is going on, from any thread.
  std::function<void(std::string_view)> progress = [](std::string_view) {};
  // Tests put their own in place of these.
  std::function<decltype(FindCandidates)> find_candidates = FindCandidates;
  std::function<decltype(CompareKernels)> compare_kernels = CompareKernels;
};

// It grows with each binary.
struct OptimizeReport {
  std::vector<KernelOutcome> kernels;
  std::vector<std::string> notes;
  std::vector<std::pair<std::string, std::string>> kept_files;  // a relative path, and the text
};

// Whether the bytes claim to be a zebin or an archive with one. They may still be damaged.
bool IsGpuBinary(std::string_view bytes);

// Returns the same bytes if nothing is replaced. `path` is for errors, and `label` for the report. It fails if the
// binary is damaged, or with kUnavailable if the driver is broken.
absl::StatusOr<std::string> OptimizeBinary(const std::string& bytes, const std::string& path, const std::string& label,
                                           const OptimizeOptions& options, OptimizeReport& report);

}  // namespace spillway::tools
