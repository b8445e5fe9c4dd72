#include <algorithm>

#include "tools/gen/rare.h"
#include "tools/gen/statements.h"
#include "visa/ir/abi.h"
#include "visa/ir/message.h"
#include "visa/support/units.h"

namespace spillway::gen {
namespace {

// The low 20 bits of a descriptor. Random bits mostly name no message, so often the type is one that has lanes.
uint32_t AnyMessageFunction(SharedFunction function, Random& random) {
  constexpr uint32_t kLscOperation = 0x803F;
  constexpr uint32_t kDataCacheType = 0x1F << 14;
  const auto bits = static_cast<uint32_t>(random.Next() & LowBits(20));
  if (random.Percent(25)) return bits;
  if (function == SharedFunction::kDc0) return (bits & ~kDataCacheType) | random.OneOf({0x3, 0x4, 0xB, 0xC}) << 14;
  if (function == SharedFunction::kDc1)
    return (bits & ~kDataCacheType) | random.OneOf({0x01, 0x02, 0x09, 0x10, 0x11, 0x12, 0x19, 0x1A}) << 14;
  return (bits & ~kLscOperation) | random.OneOf({0, 0, 2, 4, 6, 0xC, 0x12});
}

// The start of a GRF in a variable that is on offer. `rows` is cut to what follows, unless the payload may overrun.
Operand AnyPayload(Draft& draft, VarId avoid, bool may_overrun, uint8_t& rows) {
  VarId id = AnyVariable(draft);
  const Variable& drawn = draft.kernel().variables[id];
  const bool ragged = drawn.placed() && drawn.size_bytes % draft.grf_bytes() != 0 && !draft.rare.unsupported;
  if (id == avoid || ragged || std::max(0, drawn.location) % draft.grf_bytes() != 0) id = draft.AnyDwords(avoid).id;
  const int size = CeilDiv(draft.BytesIn(id), draft.grf_bytes());
  const int first = draft.random.Below(size);
  const int location = draft.kernel().variables[id].location;
  const int last = draft.rare.has_stack ? Abi(draft.kernel()).first_reserved : draft.kernel().grf_count;
  const int room = last - std::max(0, location) / draft.grf_bytes() - first;
  may_overrun &= location == Variable::kUnplaced || draft.rare.unsupported;
  rows = static_cast<uint8_t>(std::min({int{rows}, room, may_overrun ? room : size - first}));
  return draft.Name(id).Plus(first * draft.grf_bytes()).AsPayload();
}

Instruction AnySendShape(Draft& draft) {
  Random& random = draft.random;
  Instruction send =
      AnyShape(draft, random.OneOf({Opcode::kSend, Opcode::kSends, Opcode::kSends, Opcode::kSendc, Opcode::kSendsc}));
  if (draft.kernel().options.efficient_64b && random.Percent(85))
    send.opcode = random.OneOf({Opcode::kSendg, Opcode::kSendg, Opcode::kSendgc, Opcode::kSendgx, Opcode::kSendgxc});
  send.function = static_cast<uint8_t>(random.Between(0, static_cast<int>(SharedFunction::kCre)));
  send.dst() = Operand::Null();
  return send;
}

Operand AnywhereADescriptorCanBe(Draft& draft, const Operand& descriptor, int byte) {
  if (!draft.random.Percent(15)) return descriptor;
  if (draft.random.Percent(60)) return InAddressRegister(draft, descriptor, byte);
  // Only the extended descriptor may be anywhere in a0.
  const Operand place = byte != 0 && draft.random.Percent(50)
                            ? draft.Name(draft.Declare("D", File::kAddress, Type::kUD, SizeOf(Type::kUD)))
                            : Operand::Register(File::kAddress, byte, Type::kUD);
  draft.Emit(MakeNoMask(Opcode::kMov, 1, place, descriptor));
  return place;
}

void AddDescriptors(Draft& draft, Instruction& send) {
  const uint32_t function = AnyMessageFunction(send.shared_function(), draft.random);
  if (IsGeneralSend(send.opcode))
    return MakeGeneral(draft, WideLscDescriptor(function) | draft.random.Next() << 16, send);
  const uint32_t bits = function | send.dst_rows << 20 | send.src0_rows << 25 | draft.random.Below(4) << 29;
  const Operand descriptor = AnywhereADescriptorCanBe(draft, Operand::Immediate(bits, Type::kUD), 0);
  send.src(IsSplitSend(send.opcode) ? 3 : 1) = descriptor;
  if (!IsSplitSend(send.opcode)) return;
  if (!send.src(1).present()) send.src(1) = Operand::Null();
  send.src(2) =
      AnywhereADescriptorCanBe(draft, Operand::Immediate(send.src1_rows << 6, Type::kUD), Abi::kExtendedDescriptorByte);
}

}  // namespace

void SendAnyhow(Draft& draft) {
  Random& random = draft.random;
  Instruction send = AnySendShape(draft);
  const auto any_length = [&] {
    return static_cast<uint8_t>(random.Between(1, random.Percent(90) ? 4 : draft.kernel().grf_count / 16 + 1) % 16);
  };
  VarId blob;
  if (random.Percent(65)) {
    send.dst_rows = std::max<uint8_t>(1, any_length());
    const int bytes = send.dst_rows * draft.grf_bytes();
    if (random.Percent(65)) blob = NewBlob(draft, random.Percent(70) ? bytes : random.Between(1, bytes));
    const bool overruns = random.Percent(15);
    send.dst() = blob.valid() ? draft.Name(blob).AsPayload() : AnyPayload(draft, {}, overruns, send.dst_rows);
  }
  const VarId avoid = send.dst().is_variable() && !draft.kernel().sends_may_overlap() ? send.dst().variable() : VarId();
  send.src0_rows = std::max<uint8_t>(1, any_length());
  send.src(0) = AnyPayload(draft, avoid, random.Percent(10), send.src0_rows);
  if (IsSplitSend(send.opcode) && random.Percent(60)) {
    send.src1_rows = std::max<uint8_t>(1, any_length());
    send.src(1) = AnyPayload(draft, avoid, random.Percent(10), send.src1_rows);
  }
  AddDescriptors(draft, send);
  if (random.Percent(25)) PredicateAnyhow(draft, draft.AnyFlag(), send);
  draft.Emit(send);
  if (blob.valid()) KeepOrSend(draft, blob);
}

// The payloads have to move to the last GRFs, wherever they are.
void EndThreadOddly(Draft& draft) {
  Random& random = draft.random;
  Instruction send = AnySendShape(draft);
  send.end_of_thread = true;
  send.src0_rows = static_cast<uint8_t>(random.Between(1, 2));
  if (random.Percent(30)) {
    const Operand copy = draft.Name(draft.kernel().RequireBuiltin(Builtin::kR0Copy));
    send.src(0) = random.OneOf({copy, Operand::Register(File::kGrf, 0, Type::kUD)}).AsPayload();
    send.src0_rows = 1;
  } else {
    send.src(0) = AnyPayload(draft, {}, /*may_overrun=*/false, send.src0_rows);
  }
  if (IsSplitSend(send.opcode) && random.Percent(60)) {
    send.src1_rows = static_cast<uint8_t>(random.Between(1, 2));
    send.src(1) = AnyPayload(draft, {}, /*may_overrun=*/false, send.src1_rows);
  }
  AddDescriptors(draft, send);
  draft.Emit(send);
}

}  // namespace spillway::gen
