#include "visa/ir/fence.h"

#include <optional>

namespace spillway::visa {
namespace {

// The bits of a descriptor that name the operation, and their value in a fence.
struct FenceBits {
  uint64_t mask;
  uint64_t value;
};

std::optional<FenceBits> FenceBitsOf(SharedFunction unit) {
  if (IsLsc(unit)) return FenceBits{0x3F, 0x1F};
  if (unit == SharedFunction::kDc0) return FenceBits{0x1F << 14, 0x7 << 14};
  if (unit == SharedFunction::kSmpl) return FenceBits{0x1F << 12, 0x1F << 12};
  return std::nullopt;
}

}  // namespace

bool MayBeFence(const Instruction& inst) {
  if (!IsSend(inst.opcode) || inst.dst_rows == 0 || !inst.dst().is_storage()) return false;
  const std::optional<FenceBits> fence = FenceBitsOf(inst.shared_function());
  if (!fence) return false;
  if (!inst.descriptor().is_immediate()) return inst.no_mask && inst.dst_rows == 1;
  return (inst.descriptor().bits() & fence->mask) == fence->value;
}

}  // namespace spillway::visa
