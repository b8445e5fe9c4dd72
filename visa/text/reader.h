// Reads IGC's G4 dump text, before or after allocation. docs/kernel-format.md describes it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

// Settings that replace the first three lines of a dump, or stand in for them.
struct ReadOptions {
  std::string path = "<input>";
  std::string platform;
  std::shared_ptr<const Target> target;  // wins over `platform`
  int grf_count = 0;
  std::optional<std::string> finalizer_options;
};

// The kernel has passed Validate.
absl::StatusOr<Kernel> ReadKernel(std::string_view bytes, const ReadOptions& options);

// Sets the target, register mode and options of a kernel, from `overrides` where given and else from the rest.
absl::Status ChooseMachine(const ReadOptions& overrides, std::string_view platform, int grf_count,
                           std::optional<std::string_view> finalizer_options, Kernel& kernel);

}  // namespace spillway::visa
