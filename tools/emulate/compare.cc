#include "tools/emulate/compare.h"

#include <utility>

#include "tools/emulate/search.h"
#include "visa/support/status.h"

namespace spillway::tools {

absl::StatusOr<Comparison> CompareKernels(const ElfFile& before, const ElfFile& after, std::string_view kernel,
                                          std::string_view target, const CompareOptions& options) {
  SPILLWAY_ASSIGN_OR_RETURN(emulate::Kernel old, emulate::LoadKernel(before, kernel, target, options.iga64));
  SPILLWAY_ASSIGN_OR_RETURN(emulate::Kernel young, emulate::LoadKernel(after, kernel, target, options.iga64));
  return emulate::CompareLoaded(std::move(old), std::move(young), options);
}

}  // namespace spillway::tools
