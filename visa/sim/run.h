// Lets a caller watch one simulated run, instruction by instruction.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "visa/sim/compare.h"

namespace spillway::visa {

namespace sim {
class Machine;
}

struct SimByte {
  uint8_t value = 0;
  uint8_t defined = 0;  // one bit for each bit of `value`

  // Whether this byte has every bit that `expected` defines.
  bool Matches(SimByte expected) const { return ((~defined | (value ^ expected.value)) & expected.defined) == 0; }
};

// The state of the thread. Bytes that do not exist read as undefined.
class ThreadView {
 public:
  explicit ThreadView(const sim::Machine& machine) : machine_(machine) {}

  SimByte VariableByte(VarId variable, int offset) const;
  SimByte RegisterByte(File file, int offset) const;
  SimByte ScratchByte(int address) const;
  // In bytes. Nothing while the register is undefined.
  std::optional<int> FramePointer() const;
  uint32_t active_channels() const;

 private:
  const sim::Machine& machine_;
};

// Called before each instruction that the thread runs. May be empty.
using Observer = std::function<void(InstId, const ThreadView&)>;

// Makes one run of `input` with all channels dispatched, then replays it on `output` and compares.
absl::Status ObserveRun(const Kernel& input, const Kernel& output, const SimOptions& options, const Observer& on_input,
                        const Observer& on_output);

// The same run of `input`, with no replay.
absl::Status ObserveRun(const Kernel& input, const SimOptions& options, const Observer& on_input);

}  // namespace spillway::visa
