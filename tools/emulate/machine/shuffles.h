// Keeps the index of each shuffle inside the sub-group. One from a made-up argument may lie beyond, and then reads
// whatever the allocation has put behind the shuffled value.
#pragma once

#include <array>

#include "absl/container/flat_hash_set.h"
#include "tools/emulate/machine/thread.h"

namespace spillway::tools::emulate {

// The addresses of the instructions that some run has shown to be shuffles.
using KnownShuffles = absl::flat_hash_set<int>;

class ShuffleWrapper {
 public:
  ShuffleWrapper(int simd, KnownShuffles& known) : simd_(simd), known_(known) {}

  // Call before each instruction is executed.
  void Watch(Thread& thread, const Instruction& inst);

  // Whether an index lay beyond two sub-groups, which is more than any kind of shuffle has.
  bool went_astray() const { return went_astray_; }

 private:
  // How an address was made.
  struct Origin {
    int base = -1;  // the first byte of the variable
    bool no_mask = false;
  };

  void Wrap(Thread& thread, const Instruction& inst);

  int simd_;
  KnownShuffles& known_;
  bool went_astray_ = false;
  std::array<Origin, 32> origins_;  // for each word of a0
};

}  // namespace spillway::tools::emulate
