// Small random edits of a real kernel: code that no compiler wrote and that the generator would not think of.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::gen {

struct EditOptions {
  uint64_t seed = 1;
  bool vary_target = false;
};

// Makes one to eight edits of instructions, operands, declares, branches or the machine. An edit that makes the kernel
// invalid is nearly always taken back; if it stays, it is the last.
absl::StatusOr<visa::Kernel> EditKernel(const visa::Kernel& original, const EditOptions& options);

}  // namespace spillway::gen
