// Scrambles what a thread reads from the lane of a channel that is off, to find out whether its results depend on that.
//
// A shuffle from such a channel is undefined: it gets whatever had the register before, and so depends on the
// allocation. A reduction is defined, since it first sets all lanes to a constant with NoMask.
#pragma once

#include <utility>
#include <vector>

#include "tools/emulate/machine/thread.h"
#include "visa/support/random.h"

namespace spillway::tools::emulate {

class StaleLanes {
 public:
  // With `all_ones`, a stale float becomes a NaN, which shows even in a sum that is infinite.
  explicit StaleLanes(bool all_ones) : all_ones_(all_ones) {}

  // Call before each instruction is executed.
  void Watch(Thread& thread, const Instruction& inst);

 private:
  // A byte that a masked write passed over is marked with its channel plus 1.
  static constexpr uint8_t kWritten = 0;
  static constexpr uint8_t kUnreadConstant = 0xFF;

  void Read(Thread& thread, int byte, int size);
  void Write(const Thread& thread, const Instruction& inst, int lane, int byte, int size);
  void WatchArithmetic(Thread& thread, const Instruction& inst);
  void WatchMessage(Thread& thread, const Instruction& inst);
  void WatchSpill(const Thread& thread, const Message& message);

  std::vector<uint8_t> marks_ = std::vector<uint8_t>(kRegisterSpace);
  absl::flat_hash_map<uint32_t, uint8_t> scratch_marks_;
  // What was scrambled for the last instruction. The channel itself may still need it.
  std::vector<std::pair<int, uint8_t>> originals_;
  Random random_{1};
  bool all_ones_;
};

}  // namespace spillway::tools::emulate
