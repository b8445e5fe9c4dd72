// Reads the vISA text that IGC dumps (`.visaasm`), and lowers it to the IR. IGC's optimisation and scheduling are
// not repeated, so the result is an estimate of what its allocator sees. docs/visa-input.md has the details.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"
#include "visa/text/reader.h"

namespace spillway::visa {

bool LooksLikeVisa(std::string_view bytes);

// The kernel has passed Validate.
absl::StatusOr<Kernel> ReadVisa(std::string_view bytes, const ReadOptions& options);

// The platform that ReadVisa infers because neither the options nor the file name one; otherwise empty.
std::string AssumedPlatform(std::string_view bytes, const ReadOptions& options);

}  // namespace spillway::visa
