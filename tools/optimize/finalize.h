// Has the driver turn vISA text into machine code, as it did for the kernel that shipped.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tools/igc/elf_file.h"
#include "tools/optimize/shipped.h"
#include "tools/optimize/stock_driver.h"

namespace spillway::tools {

struct Finalized {
  std::string listing;
  ElfFile binary;
  int64_t cycles = 0;
};

// The text lacks `float_mode`, the statement with which the kernel starts, since the driver has to put it there.
// kResourceExhausted means that IGC spilled, and kUnavailable that the driver failed.
absl::StatusOr<Finalized> Finalize(const ShippedKernel& kernel, std::string_view visa, std::string_view float_mode,
                                   const StockDriver& driver);

// The text as the driver prints it once it has read it, with one spelling for everything.
absl::StatusOr<std::string> Reprint(const ShippedKernel& kernel, std::string_view visa, const StockDriver& driver);

}  // namespace spillway::tools
