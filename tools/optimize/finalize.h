// Has the driver turn vISA text into machine code, as it did for the kernel that shipped.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tools/igc/elf_file.h"
#include "tools/optimize/shipped.h"

namespace spillway::tools {

struct Finalized {
  std::string listing;
  ElfFile binary;
  int64_t cycles = 0;
};

// The text lacks `float_mode`, the statement with which the kernel starts, since the driver has to put it there.
// kResourceExhausted means that IGC would have spilled, kAborted that the driver crashed on this text, and
// kUnavailable that it cannot be run or hangs.
absl::StatusOr<Finalized> Finalize(const ShippedKernel& kernel, std::string_view visa, std::string_view float_mode,
                                   std::chrono::seconds time_limit);

}  // namespace spillway::tools
