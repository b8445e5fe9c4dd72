// Executes one instruction that is not a branch. `enabled` has a bit for each lane, and is not zero.
#pragma once

#include "tools/emulate/machine/thread.h"

namespace spillway::tools::emulate {

// By the type of the sources.
void ExecuteInteger(Thread& thread, const Instruction& inst, Mask enabled);
void ExecuteFloat(Thread& thread, const Instruction& inst, Mask enabled);

void ExecuteDpas(Thread& thread, const Instruction& inst, Mask enabled);
void ExecuteMessage(Thread& thread, const Instruction& inst, Mask enabled);

// For ExecuteMessage.
void AccessRectangle(Thread& thread, const Message& message, const uint8_t* payload);
void AccessImage(Thread& thread, const Instruction& inst, Mask enabled, const uint8_t* payload);

// Converts to the type of the destination, as cr0 says, and writes it and the flag. `residues` may be null.
using FloatLanes = std::array<double, kMaxChannels>;
void WriteFloats(Thread& thread, const Instruction& inst, Mask enabled, FloatLanes& values, const FloatLanes* residues);

template <typename T>
bool Satisfies(Condition condition, T a, T b) {
  switch (condition) {
    case Condition::kEq:
      return a == b;
    case Condition::kNe:
      return a != b;
    case Condition::kLt:
      return a < b;
    case Condition::kLe:
      return a <= b;
    case Condition::kGt:
      return a > b;
    case Condition::kGe:
      return a >= b;
    default:
      return !(a <= b) && !(a > b);
  }
}

inline uint64_t LoadBytes(const uint8_t* from, int size) {
  uint64_t value = 0;
  // A fixed size needs no call.
  if (size == 4) {
    std::memcpy(&value, from, 4);
  } else {
    std::memcpy(&value, from, size);
  }
  return value;
}

inline void StoreBytes(uint8_t* to, int size, uint64_t value) {
  if (size == 4) {
    std::memcpy(to, &value, 4);
  } else {
    std::memcpy(to, &value, size);
  }
}

}  // namespace spillway::tools::emulate
