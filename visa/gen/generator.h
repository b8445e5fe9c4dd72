// Makes random, legal kernels that are hard to allocate. The same options always give the same kernel.
//
// Every value ends in a message, a branch or a call, so that the simulator sees it if allocation damages one.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

struct GenOptions {
  enum Shape : uint8_t { kMixed, kOneBlock, kManyBlocks, kDeepLoops, kHighPressure };

  uint64_t seed = 1;
  std::string platform;  // empty: chosen by the seed
  int instructions = 0;  // roughly; 0: chosen by the seed, mostly up to 300
  Shape shape = kMixed;  // only kMixed has subroutines and stack calls
};

absl::StatusOr<Kernel> GenerateKernel(const GenOptions& options);

}  // namespace spillway::visa
