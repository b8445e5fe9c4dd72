// Reading and writing whole files. `-` names standard input or output.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace spillway::tools {

absl::StatusOr<std::string> ReadFile(const std::string& path);

// Writes beside the file and then renames, so a failure leaves an existing file as it was and no partial one.
// An open descriptor, a device or a pipe is written to as it is.
absl::Status WriteFile(const std::string& path, std::string_view contents);

// The descriptor that an output path stands for: `-`, /dev/stdout, /dev/fd/N or a link to one of those.
std::optional<int> DescriptorNamedBy(const std::string& path);
bool IsStandardOutput(const std::string& path);

}  // namespace spillway::tools
