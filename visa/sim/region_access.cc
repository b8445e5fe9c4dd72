#include "visa/sim/region_access.h"

#include "visa/sim/alu.h"

namespace spillway::visa::sim {
namespace {

constexpr int kAddressWordBytes = 2;

}  // namespace

RegionAccess::RegionAccess(Machine& machine, const Operand& operand)
    : machine_(machine), operand_(operand), extent_(machine.ExtentOf(operand)), size_(SizeOf(operand.type)) {
  if (operand.kind != OperandKind::kAddressOf) return;
  const int size = machine.kernel().variables[operand.variable()].size_bytes;
  pointer_ = machine.PointerTo(operand.located ? machine.FileExtent(File::kGrf).Part(operand.offset, size)
                                               : machine.VariableExtent(operand.variable()));
}

Value RegionAccess::ReadConstant(int lane) const {
  switch (operand_.kind) {
    case OperandKind::kAddressOf:
      return {static_cast<uint16_t>(operand_.displacement), ~uint64_t{0}, {pointer_}};
    case OperandKind::kSymbol:
      return Value::Known(HashOfText(machine_.kernel().text[operand_.symbol()]) & LowBits(8 * size_));
    case OperandKind::kImmediate: {
      const int width = operand_.type == Type::kVF ? 8 : IsVector(operand_.type) ? 4 : 8 * size_;
      const int shift = IsVector(operand_.type) ? lane * width % 32 : 0;
      return Value::Known(operand_.bits() >> shift & LowBits(width));
    }
    default:
      return Value::Known(0);
  }
}

RegionAccess::Element RegionAccess::Follow(int lane) const {
  const Region region = operand_.region;
  const bool per_address = region.vertical == Region::kPerAddress;
  const int word = per_address ? lane / region.width : 0;
  const int element = per_address ? lane % region.width * region.horizontal : region.ElementOf(lane);
  const Value address = machine_.Load(extent_, operand_.offset + kAddressWordBytes * word, kAddressWordBytes);
  const Extent target = machine_.TargetOf(address.pointers[0]);
  if (!address.known() || target.size == 0) return {target, std::nullopt};
  const int start = static_cast<uint16_t>(address.bits + operand_.displacement) / size_;
  return {target, (start + element) % CeilDiv(target.size, size_) * size_};
}

Value RegionAccess::Read(int lane) const {
  if (!operand_.is_storage()) return ReadConstant(lane);
  if (!operand_.indirect) return machine_.Load(extent_, OffsetOf(lane), size_);
  const Element element = Follow(lane);
  return element.offset ? machine_.Load(element.target, *element.offset, size_) : Value();
}

void RegionAccess::Write(int lane, Value value) const {
  if (!operand_.indirect) return machine_.memory().Store(extent_, OffsetOf(lane), size_, value);
  const Element element = Follow(lane);
  if (element.offset) {
    machine_.memory().Store(element.target, *element.offset, size_, value);
  } else if (element.target.size != 0) {
    machine_.memory().Forget(element.target);
  } else {
    machine_.GiveUp("the destination's address points to no variable");
  }
}

void RegionAccess::PassOver(int lane, int channel) const {
  if (!operand_.is_storage() || !machine_.unit().GoesStale(operand_, OffsetOf(lane))) return;
  machine_.memory().PassOver(extent_, OffsetOf(lane), size_, channel);
}

}  // namespace spillway::visa::sim
