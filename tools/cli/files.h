// Reading and writing whole files. `-` names standard input or output.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace spillway::tools {

absl::StatusOr<std::string> ReadFile(const std::string& path);

// Writes beside the file and then renames, so a failure leaves an existing file as it was and no partial one.
// The file keeps its mode, and a link to it stays a link, even if it leads nowhere yet.
// An open descriptor, a device or a pipe is written to as it is.
absl::Status WriteFile(const std::string& path, std::string_view contents);

// The descriptor that an output path stands for: `-`, /dev/stdout, /dev/fd/N or a link to one of those.
std::optional<int> DescriptorNamedBy(const std::string& path);
bool IsStandardOutput(const std::string& path);

// Where a chain of links ends, whether or not a file is there. Nothing if it goes round.
std::optional<std::string> EndOfLinks(std::filesystem::path path);

}  // namespace spillway::tools
