// Optimises every binary in a folder, such as the runtime's cache, into a copy of the folder.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "tools/optimize/optimizer.h"

namespace spillway::tools {

// The new bytes of each file that differs, by its path in the folder.
using ChangedFiles = std::map<std::filesystem::path, std::string>;

absl::StatusOr<ChangedFiles> OptimizeFolder(const std::filesystem::path& folder, const OptimizeOptions& options,
                                            OptimizeReport& report);

// A copy is made only where there is nothing yet, or an empty folder.
absl::Status CheckFolderIsFree(const std::filesystem::path& folder);

// The copy appears whole or not at all. Links stay links, and files keep their modes.
absl::Status CopyFolderWithChanges(const std::filesystem::path& from, const ChangedFiles& changes,
                                   const std::filesystem::path& to);

// Whether `path` is `folder` or lies in it, under any name.
bool LiesWithin(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace spillway::tools
