// Runs the `ocloc` on the PATH for `optimize`. kUnavailable always means that it is missing or broken.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/opencl/ocloc.h"
#include "tools/opencl/process.h"

namespace spillway::tools {

class StockDriver {
 public:
  explicit StockDriver(std::chrono::seconds limit) : limit_(limit) {}

  // Whether ocloc and iga64 are on the PATH.
  static absl::Status CheckPresent();

  // A plain failure is a result, and a crash or a hang is not.
  absl::StatusOr<ProcessResult> Run(std::vector<std::string> arguments, std::vector<std::string> settings,
                                    const ScratchFolder& folder) const;

  // What the runtime's decoder objects to in a zebin. Empty if it is valid.
  absl::StatusOr<std::string> Objection(const std::string& zebin) const;

  // A zebin, or an archive if the platform is a list such as `bmg,mtl`.
  absl::StatusOr<std::string> Compile(const std::string& path, OclocOptions options,
                                      std::vector<std::string>& notes) const;

 private:
  absl::StatusOr<std::string> Validate(const std::string& zebin) const;

  std::chrono::seconds limit_;
};

// Whether ocloc's output says that it does not know the device.
bool IsCrash(const absl::Status& status);
bool LacksDevice(const ProcessResult& run);

// The end of what a program printed, for a message.
std::string LastWordsOf(const ProcessResult& run);

}  // namespace spillway::tools
