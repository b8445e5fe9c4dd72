// Messages that load, store or update memory by address. Each completes at once.
#include <algorithm>
#include <cmath>

#include "tools/emulate/code/descriptors.h"
#include "tools/emulate/machine/execute.h"
#include "tools/emulate/machine/numbers.h"
#include "visa/support/random.h"
#include "visa/support/strings.h"

namespace spillway::tools::emulate {
namespace {

// The memory that one message addresses.
class AddressSpace {
 public:
  AddressSpace(Thread& thread, const Message& message, const uint8_t* payload) : thread_(thread), message_(message) {
    const bool general = thread.program.target->intel().has_sendg && message.surface_register >= kScalarAt;
    const uint64_t held = message.surface_register < 0 ? 0
                          : general                    ? thread.Get<uint64_t>(message.surface_register)
                                                       : thread.Get<uint32_t>(message.surface_register);
    const uint64_t in_header = message.has_header ? LoadBytes(payload + 20, 4) & ~LowBits(10) : 0;
    switch (message.space) {
      case Message::Space::kFlat:
        base_ = held;
        mask_ = ~uint64_t{0};
        break;
      case Message::Space::kLocal:
        base_ = BaseOf(kLocalRegion);
        bias_ = held;
        mask_ = LowBits(24);
        break;
      case Message::Space::kBindingTable:
        FindSurface(message.surface_register < 0 ? message.surface : held >> 24);
        break;
      case Message::Space::kBindless:
        FindSurface(held & ~LowBits(6));
        break;
      case Message::Space::kScratch:
      case Message::Space::kHeaderScratch:
        if (!FindScratch(message.space == Message::Space::kScratch ? (held & ~LowBits(6)) << 4 : in_header))
          thread.Fail("has lost the scratch surface");
        break;
      case Message::Space::kGeneralState:
        base_ = BaseOf(kArgumentRegion) - kArgumentOffset + in_header;
        if (!FindScratch(in_header) && message.is_spill) thread.Fail("has lost the scratch surface");
        break;
      case Message::Space::kSurface:
        if (!FindScratch(held + message.surface * kScratchSurfaceStep)) FindSurface(held + message.surface);
    }
  }

  uint64_t OffsetAt(const uint8_t* address) const {
    uint64_t value = LoadBytes(address, message_.address_bytes);
    if (message_.signed_address) value = SignExtend(value, 32);
    return (bias_ + value * message_.scale + message_.offset) & mask_;
  }

  // Null unless the bytes are in scratch. A stray index into private memory must not meet spills, which differ.
  uint8_t* InScratch(uint64_t offset, int size) {
    if (scratch_ == nullptr) return nullptr;
    const uint64_t limit = message_.is_spill ? scratch_->bytes.size() : scratch_->private_bytes.count;
    if (offset + size <= std::min<uint64_t>(limit, scratch_->bytes.size())) return scratch_->bytes.data() + offset;
    if (offset + size <= limit || message_.is_spill)
      thread_.Fail(Concat("reaches byte ", offset + size, " of ", scratch_->bytes.size(), " bytes of scratch"));
    return nullptr;
  }

  uint64_t Load(uint64_t offset, int size) {
    const uint8_t* const bytes = InScratch(offset, size);
    return bytes != nullptr ? LoadBytes(bytes, size) : thread_.memory.Load(base_ + offset, size);
  }

  void Store(uint64_t offset, int size, uint64_t value) {
    if (uint8_t* const bytes = InScratch(offset, size)) return StoreBytes(bytes, size, value);
    thread_.memory.Store(base_ + offset, size, value);
  }

  void TraceLoad(uint64_t offset) {
    if (scratch_ == nullptr) thread_.trace.push_back(Mix(base_, offset));
  }

 private:
  bool FindScratch(uint64_t surface) {
    if (surface != kScratchSurface && surface != kScratchSurface + kScratchSurfaceStep) return false;
    scratch_ = &thread_.scratch[surface == kScratchSurface ? 0 : 1];
    base_ = BaseOf(kPrivateRegion) + (uint64_t{1} << 36);
    return true;
  }

  void FindSurface(uint64_t handle) {
    const auto found = thread_.surfaces.find(handle);
    base_ = found != thread_.surfaces.end() ? BaseOf(found->second)
                                            : BaseOf(kOtherSurfaceRegion) + (Mix(0, handle) & BitRange(12, 38));
  }

  Thread& thread_;
  const Message& message_;
  ScratchSurface* scratch_ = nullptr;
  uint64_t base_ = 0;
  uint64_t bias_ = 0;
  uint64_t mask_ = LowBits(32);
};

uint64_t UpdatedFloat(Atomic atomic, Type type, uint64_t old, uint64_t first, uint64_t second) {
  const double a = FloatValue(old, type);
  const double b = FloatValue(first, type);
  if (atomic == Atomic::kFloatCompareSwap) return a == b ? second : old;
  if (atomic == Atomic::kFloatMin || atomic == Atomic::kFloatMax)
    return FloatBits(atomic == Atomic::kFloatMin ? std::fmin(a, b) : std::fmax(a, b), type);
  return FloatBits(atomic == Atomic::kFloatAdd ? a + b : a - b, type);
}

uint64_t Updated(Atomic atomic, int size, uint64_t old, uint64_t first, uint64_t second) {
  const bool is_less = SignExtend(first, 8 * size) < SignExtend(old, 8 * size);
  switch (atomic) {
    case Atomic::kIncrement:
      return old + 1;
    case Atomic::kDecrement:
      return old - 1;
    case Atomic::kLoad:
      return old;
    case Atomic::kStore:
      return first;
    case Atomic::kAdd:
      return old + first;
    case Atomic::kSubtract:
      return old - first;
    case Atomic::kMin:
      return is_less ? first : old;
    case Atomic::kMax:
      return is_less ? old : first;
    case Atomic::kUnsignedMin:
      return std::min(old, first);
    case Atomic::kUnsignedMax:
      return std::max(old, first);
    case Atomic::kCompareSwap:
      return old == first ? second : old;
    case Atomic::kAnd:
      return old & first;
    case Atomic::kOr:
      return old | first;
    case Atomic::kXor:
      return old ^ first;
    default:
      return UpdatedFloat(atomic, size == 8 ? Type::kDf : size == 4 ? Type::kF : Type::kHf, old, first, second);
  }
}

uint64_t UpdateAtomically(Thread& thread, const Message& message, AddressSpace& space, uint64_t offset,
                          const uint8_t* data) {
  const int size = message.memory_bytes;
  const bool has_two = message.atomic == Atomic::kCompareSwap || message.atomic == Atomic::kFloatCompareSwap;
  const uint64_t first = message.atomic > Atomic::kLoad ? LoadBytes(data, size) : 0;
  const uint64_t second = has_two ? LoadBytes(data + message.pitch, size) : 0;
  const uint64_t old = space.Load(offset, size);
  space.Store(offset, size, Updated(message.atomic, size, old, first, second));
  // With other contents of memory, operands that made no difference here would.
  thread.memory.Note(Mix(Mix(offset, first), second));
  return old;
}

void AccessLanes(Thread& thread, const Message& message, Mask enabled, const uint8_t* payload) {
  AddressSpace space(thread, message, payload);
  const bool responds = message.dst.rows.count > 0;
  if (message.action == Message::Action::kLoad && !responds) return;  // a prefetch
  const int size = message.memory_bytes;
  for (Mask rest = enabled; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    uint64_t offset = space.OffsetAt(payload + message.address_at + lane * message.address_bytes);
    if (message.action == Message::Action::kLoad) space.TraceLoad(offset);
    int at = lane * message.register_bytes;
    for (int element = 0, done = 0; done < message.elements; ++element, offset += size) {
      if (element < 4 && HasLane(message.skipped, element)) continue;
      const uint8_t* const data = payload + message.data_at + at;
      if (message.action == Message::Action::kStore) {
        space.Store(offset, size, LoadBytes(data, size));
      } else {
        const uint64_t value = message.action == Message::Action::kLoad
                                   ? space.Load(offset, size)
                                   : UpdateAtomically(thread, message, space, offset, data);
        if (responds)
          StoreBytes(&thread.registers[message.dst.first * thread.grf_bytes + at], message.register_bytes, value);
      }
      ++done;
      at += message.pitch;
    }
  }
}

void AccessBlock(Thread& thread, const Instruction& inst, Mask enabled, const uint8_t* payload) {
  const Message& message = thread.program.messages[inst.message];
  const bool loads = message.action == Message::Action::kLoad;
  if (loads && message.dst.rows.count == 0) return;
  AddressSpace space(thread, message, payload);
  const uint64_t offset = space.OffsetAt(payload + message.address_at);
  const int size = message.memory_bytes;
  const int total = message.elements * size;
  uint8_t* const response = &thread.registers[message.dst.first * thread.grf_bytes];
  const uint8_t* const data = payload + message.data_at;
  const bool masked = message.masks_dwords && enabled != AllLanes(inst);
  if (uint8_t* const bytes = space.InScratch(offset, total); bytes != nullptr && !masked) {
    std::memcpy(loads ? response : bytes, loads ? bytes : data, total);
    return;
  }
  if (loads) space.TraceLoad(offset);
  for (int at = 0; at < total; at += size) {
    if (loads) {
      StoreBytes(response + at, size, space.Load(offset + at, size));
    } else if (!masked || HasLane(enabled, at / 4 % inst.lanes)) {
      space.Store(offset + at, size, LoadBytes(data + at, size));
    }
  }
}

void CollectPayload(Thread& thread, const Message& message, uint8_t* payload) {
  const int grf_bytes = thread.grf_bytes;
  const uint8_t* const grfs = thread.registers.data();
  if (message.gather_list < 0) {
    const int first_bytes = message.src0.rows.count * grf_bytes;
    std::memcpy(payload, grfs + message.src0.first * grf_bytes, first_bytes);
    std::memcpy(payload + first_bytes, grfs + message.src1.first * grf_bytes, message.src1.rows.count * grf_bytes);
    return;
  }
  for (int row = 0; row < message.src0.rows.count; ++row) {
    const int grf = thread.registers[message.gather_list + row];
    if (grf >= thread.program.grf_count) thread.Fail("gathers a register that the kernel does not have");
    std::memcpy(payload + row * grf_bytes, grfs + grf * grf_bytes, grf_bytes);
  }
}

}  // namespace

void ExecuteMessage(Thread& thread, const Instruction& inst, Mask enabled) {
  const Message& message = thread.program.messages[inst.message];
  alignas(64) std::array<uint8_t, 64 * 64> payload;
  CollectPayload(thread, message, payload.data());
  if (message.action == Message::Action::kFence) {
    // The response means nothing, but it is written.
    const ByteRange response = ResultRange(thread.program, inst);
    std::fill(thread.registers.begin() + response.begin, thread.registers.begin() + response.end, 0xFE);
    return;
  }
  if (message.action == Message::Action::kBarrier) return thread.memory.PassBarrier(LoadBytes(&payload[8], 4));
  switch (message.shape) {
    case Message::Shape::kLanes:
      return AccessLanes(thread, message, enabled, payload.data());
    case Message::Shape::kBlock:
      return AccessBlock(thread, inst, enabled, payload.data());
    case Message::Shape::kBlock2d:
      return AccessRectangle(thread, message, payload.data());
    default:
      return AccessImage(thread, inst, enabled, payload.data());
  }
}

}  // namespace spillway::tools::emulate
