// Reads the text of a kernel. What vISA text lacks is taken from the files beside it.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace spillway::tools {

struct KernelFile {
  std::string path;  // for messages. It is a neighbour's, if only that has the scopes of inline assembly
  std::string text;
};

absl::StatusOr<KernelFile> ReadKernelFile(const std::string& path);

}  // namespace spillway::tools
