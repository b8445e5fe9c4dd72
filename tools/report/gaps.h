// What a gate would pass without having read it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/igc/subject.h"
#include "visa/text/reader.h"

namespace spillway::tools {

// The kernels that a folder's metadata names and that are not among the subjects, and the folders below it that were
// not searched. `paths` are all that the user gave.
std::vector<absl::Status> GapsInFolder(const std::string& folder, std::span<const std::string> paths,
                                       std::span<const Subject> subjects);

// Fails if IGC's result is for another platform or mode than the flags name.
absl::Status CheckMachine(const Subject& subject, const visa::ReadOptions& flags);

}  // namespace spillway::tools
