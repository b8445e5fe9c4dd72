// What an arithmetic instruction computes in one lane.
//
// The integer operations that passes insert are real. Every other one is a hash of the opcode and the source values:
// it changes when any source does, which is all that a comparison of two runs needs.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "visa/ir/instruction.h"
#include "visa/sim/memory.h"
#include "visa/support/random.h"

namespace spillway::visa::sim {

// Undefined if either part is.
inline Value Digest(Value state, Value more) {
  return state.known() && more.known() ? Value::Known(Mix(state.bits, more.bits)) : Value();
}

uint64_t HashOfText(std::string_view text);

struct LaneInputs {
  std::array<Value, 4> sources;         // zero-extended
  Value accumulator = Value::Known(0);  // whatever the instruction reads of it without naming it
  Value predicate = Value::Known(1);    // for sel
};

struct LaneOutputs {
  Value result;
  Value flag;    // one bit
  Value second;  // the carry or the other half of a product
};

class LaneFunction {
 public:
  LaneFunction(const Instruction& inst, uint64_t seed, bool exact);

  LaneOutputs operator()(LaneInputs inputs) const;

 private:
  Value HashOf(const LaneInputs& inputs) const;
  Value Convert(int source, Value value) const;
  Value Result(const LaneInputs& inputs) const;
  Value Flag(const LaneInputs& inputs, Value result) const;
  bool is_compare() const { return IsCompare(inst_.opcode); }

  const Instruction& inst_;
  int source_count_;
  bool exact_;
  bool integer_sources_ = true;
  uint64_t seed_;
  uint64_t operation_;  // a hash of all that selects the operation
};

}  // namespace spillway::visa::sim
