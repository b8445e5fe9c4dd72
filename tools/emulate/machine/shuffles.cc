// An array in registers is addressed in the same way, and must be left alone. IGC makes its addresses under the mask,
// and each channel keeps to its own lane of it.
#include "tools/emulate/machine/shuffles.h"

namespace spillway::tools::emulate {

void ShuffleWrapper::Wrap(Thread& thread, const Instruction& inst) {
  const Operand& source = inst.src[0];
  const int size = SizeOf(source.type);
  const int first = (source.byte - kAddressAt) / 2;
  const Mask enabled = EnabledLanes(thread, inst);
  const auto offset_of = [&](int lane) {
    return (thread.Get<uint16_t>(source.byte + 2 * lane) - origins_[first + lane].base) & (simd_ * size - 1);
  };
  bool is_shuffle = known_.contains(inst.address);
  for (int lane = 0; lane < inst.lanes; ++lane) {
    if (!HasLane(enabled, lane)) continue;
    if (origins_[first + lane].base < 0) return;
    is_shuffle |= origins_[first + lane].no_mask || offset_of(lane) / size != inst.first_channel + lane;
  }
  if (!is_shuffle) return;
  known_.insert(inst.address);
  for (int lane = 0; lane < inst.lanes; ++lane) {
    const int base = origins_[first + lane].base;
    const int offset = (thread.Get<uint16_t>(source.byte + 2 * lane) - base) & 0xFFFF;
    went_astray_ |= HasLane(enabled, lane) && offset >= 2 * simd_ * size;
    thread.Set(source.byte + 2 * lane, static_cast<uint16_t>(base + offset_of(lane)));
  }
}

void ShuffleWrapper::Watch(Thread& thread, const Instruction& inst) {
  if (inst.src[0].kind == Operand::Kind::kIndirectRows && inst.src[0].width == 1) Wrap(thread, inst);
  const bool sets_addresses = inst.dst.kind == Operand::Kind::kDirect && inst.dst.byte >= kAddressAt &&
                              inst.dst.byte < kScalarAt && SizeOf(inst.dst.type) == 2;
  if (inst.opcode != Opcode::kAdd || !sets_addresses) return;
  const bool has_base = inst.lanes > 1 && inst.src[1].kind == Operand::Kind::kImmediate;
  for (int lane = 0; lane < inst.lanes; ++lane) {
    origins_[(inst.dst.ByteOf(lane) - kAddressAt) / 2] = {has_base ? static_cast<uint16_t>(inst.src[1].bits) : -1,
                                                          inst.no_mask};
  }
}

}  // namespace spillway::tools::emulate
