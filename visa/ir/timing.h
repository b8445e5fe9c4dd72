// How long an instruction takes.
#pragma once

#include "visa/ir/instruction.h"
#include "visa/target/description.h"
#include "visa/target/scheduler.h"

namespace spillway::visa {

Timing TimingOfMessage(const Instruction& inst, const Latencies& latencies);

inline Timing TimingOf(const Instruction& inst, const Latencies& latencies) {
  // The pipeline takes eight channels a cycle, and the math unit a quarter of that.
  constexpr int kMathSlowdown = 4;
  const int passes = inst.exec_size <= 8 ? 1 : inst.exec_size / 8;
  const auto issue = static_cast<uint8_t>(passes);
  if (!IsArithmetic(inst.opcode)) {
    if (IsSend(inst.opcode) || IsScratchIntrinsic(inst.opcode)) return TimingOfMessage(inst, latencies);
    if (IsMarker(inst.opcode)) return {0, 0};
    return {latencies.alu, issue, IsIdle(inst.opcode) ? Memory::kNone : Memory::kBarrier};
  }
  if (inst.opcode == Opcode::kMath)
    return {latencies.math + kMathSlowdown * (passes - 1), static_cast<uint8_t>(kMathSlowdown * passes)};
  if (IsDpas(inst.opcode)) return {latencies.dpas + inst.repeat_count, issue};
  const bool writes_control =
      inst.writes_flag() || inst.dst().is_direct(File::kFlag) || inst.dst().is_direct(File::kAddress);
  return {writes_control ? latencies.flag : latencies.alu + passes - 1, issue};
}

}  // namespace spillway::visa
