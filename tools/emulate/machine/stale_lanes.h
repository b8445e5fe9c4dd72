// Finds out whether a thread uses what lies in the lane of a channel that is off.
//
// A shuffle from such a channel is undefined: it gets whatever had the register before, and so depends on the
// allocation. A reduction is defined, since it first sets all lanes to a constant with NoMask.
#pragma once

#include <vector>

#include "tools/emulate/machine/thread.h"

namespace spillway::tools::emulate {

class StaleLanes {
 public:
  // Call before each instruction is executed.
  void Watch(const Thread& thread, const Instruction& inst);
  bool found() const { return found_; }

 private:
  // A byte that a masked write passed over is marked with its channel plus 1.
  static constexpr uint8_t kWritten = 0;
  static constexpr uint8_t kUnreadConstant = 0xFF;

  void Read(const Thread& thread, int byte, int size);
  void Write(const Thread& thread, const Instruction& inst, int lane, int byte, int size);
  void WatchArithmetic(const Thread& thread, const Instruction& inst);
  void WatchMessage(const Thread& thread, const Instruction& inst);
  void WatchSpill(const Thread& thread, const Message& message);

  std::vector<uint8_t> marks_ = std::vector<uint8_t>(kRegisterSpace);
  absl::flat_hash_map<uint32_t, uint8_t> scratch_marks_;
  bool found_ = false;
};

}  // namespace spillway::tools::emulate
