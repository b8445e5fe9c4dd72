// Runs another program without a shell, in a folder that goes away afterwards.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/cli/interrupts.h"

namespace spillway::tools {

class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  // Empty if the folder could not be made.
  const std::filesystem::path& path() const { return path_; }

 private:
  InterruptDelay delay_;
  std::filesystem::path path_;
};

struct ProcessResult {
  bool succeeded = false;
  std::string output;  // standard output and standard error
};

// Looks for `arguments[0]` on the PATH, and gives NotFound if it is not there. Each of `settings` is `NAME=value`,
// and replaces that variable of our own environment.
absl::StatusOr<ProcessResult> RunProcess(std::vector<std::string> arguments, std::vector<std::string> settings,
                                         const std::filesystem::path& folder);

}  // namespace spillway::tools
