// Makes random, legal kernels that are hard to allocate. The same options always give the same kernel.
//
// Every value ends in a message, a branch or a call, so that the simulator sees it if allocation damages one.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::gen {

struct GenOptions {
  enum Shape : uint8_t { kMixed, kOneBlock, kManyBlocks, kDeepLoops, kHighPressure };

  enum Forms : uint8_t {
    kCommon,  // what compilers usually emit
    kLegal,   // also every rarer form that allocates as it stands
    kAny,     // also operands that need legalisation, and now and then a form that has to be refused
  };

  uint64_t seed = 1;
  std::string platform;  // empty: chosen by the seed
  int instructions = 0;  // roughly; 0: chosen by the seed, mostly up to 300, or 120 with rare forms
  Shape shape = kMixed;  // only kMixed has subroutines and stack calls
  Forms forms = kCommon;
  bool vary_target = false;  // changes the platform's description at random
};

absl::StatusOr<visa::Kernel> GenerateKernel(const GenOptions& options);

}  // namespace spillway::gen
