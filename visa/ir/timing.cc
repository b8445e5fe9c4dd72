#include "visa/ir/timing.h"

namespace spillway::visa {
namespace {

enum AddressSpace : uint8_t { kGlobal, kSharedLocal };

bool IsFence(const Instruction& send) {
  constexpr uint32_t kLscOperation = 0x3F;
  constexpr uint32_t kLscFence = 0x1F;
  constexpr uint32_t kDataPortType = 0x1F << 14;
  constexpr uint32_t kDataPortFence = 7 << 14;
  if (!send.descriptor().is_immediate()) return false;
  const auto descriptor = static_cast<uint32_t>(send.descriptor().bits());
  if (IsLsc(send.shared_function())) return (descriptor & kLscOperation) == kLscFence;
  return send.shared_function() == SharedFunction::kDc0 && (descriptor & kDataPortType) == kDataPortFence;
}

int LatencyOf(SharedFunction unit, const Latencies& latencies) {
  if (unit == SharedFunction::kSlm) return latencies.shared_local;
  if (unit == SharedFunction::kSmpl) return latencies.sampler;
  if (unit == SharedFunction::kGtwy) return latencies.gateway;
  return IsLsc(unit) ? latencies.lsc : latencies.data_port;
}

}  // namespace

Timing TimingOfMessage(const Instruction& inst, const Latencies& latencies) {
  const auto issue = static_cast<uint8_t>(latencies.message_issue);
  if (IsScratchIntrinsic(inst.opcode))
    return {latencies.data_port, issue, inst.opcode == Opcode::kFill ? Memory::kLoad : Memory::kStore};
  const SharedFunction unit = inst.shared_function();
  const Memory memory = unit == SharedFunction::kGtwy || IsFence(inst)         ? Memory::kBarrier
                        : inst.dst_rows == 0                                   ? Memory::kStore
                        : inst.src1_rows == 0 || unit == SharedFunction::kSmpl ? Memory::kLoad
                                                                               : Memory::kUpdate;
  return {LatencyOf(unit, latencies), issue, memory, unit == SharedFunction::kSlm ? kSharedLocal : kGlobal};
}

}  // namespace spillway::visa
