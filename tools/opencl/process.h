// Runs another program without a shell, in a folder that goes away afterwards.
#pragma once

#include <chrono>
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
  std::string output;      // standard output and standard error
  bool crashed = false;    // a signal ended it, or its shell says so
  bool timed_out = false;  // it was killed at the time limit
};

inline constexpr std::chrono::seconds kNoTimeLimit{0};

// Looks for `arguments[0]` on the PATH, and gives NotFound if it is not there. Each of `settings` is `NAME=value`,
// and replaces that variable of our own environment. DriverSettings() are not inherited. At the time limit, the program
// is killed with all that it started. An interrupt does the same, and gives Cancelled. Any thread may call this.
absl::StatusOr<ProcessResult> RunProcess(std::vector<std::string> arguments, std::vector<std::string> settings,
                                         const std::filesystem::path& folder,
                                         std::chrono::seconds limit = kNoTimeLimit);

// The variables of our own environment that change what Intel's compiler does, each as `NAME=value`.
std::vector<std::string> DriverSettings();

}  // namespace spillway::tools
