// Reading and writing whole files. `-` names standard input or output.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace spillway::tools {

absl::StatusOr<std::string> ReadFile(const std::string& path);

// Writes beside the file and then renames, so a failure leaves an existing file as it was and no partial one.
absl::Status WriteFile(const std::string& path, std::string_view contents);

}  // namespace spillway::tools
