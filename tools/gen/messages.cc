#include <algorithm>
#include <bit>

#include "tools/gen/rare.h"
#include "tools/gen/statements.h"
#include "visa/ir/abi.h"
#include "visa/ir/message.h"
#include "visa/support/units.h"

namespace spillway::gen {
namespace {

constexpr int kMaxMessageRows = 8;
constexpr int kMaxComponents = 4;
constexpr uint32_t kEndOfThread = 0x2000010;

struct Access {
  bool write;
  Operand data;
  int rows;
  int lanes = 0;  // 0 for a block
  int first_channel = 0;
  int components = 1;
};

uint32_t Log2Of(int value) { return std::countr_zero(static_cast<unsigned>(value)); }

// Flat 32-bit addresses. A block is transposed, and takes qwords if it has more than 64 dwords.
uint32_t LscFunction(const Access& access, int grf_bytes) {
  enum : uint32_t { kStore = 4, kAddress32 = 2 << 7, kData32 = 2 << 9, kData64 = 3 << 9, kTransposed = 1 << 15 };
  const uint32_t base = access.write ? kStore | kAddress32 : kAddress32;
  if (access.lanes != 0) return base | kData32 | (access.components - 1) << 12;
  const int dwords = access.rows * grf_bytes / 4;
  return base | kTransposed | (dwords > 64 ? kData64 | Log2Of(dwords) << 12 : kData32 | (Log2Of(dwords) + 1) << 12);
}

// Untyped surface messages, and A64 HWord blocks.
uint32_t DataCacheFunction(const Access& access) {
  enum : uint32_t { kRead = 0x01, kWrite = 0x09, kBlockRead = 0x14, kBlockWrite = 0x15, kHwordsWithHeader = 0x818FF };
  if (access.lanes == 0)
    return (access.write ? kBlockWrite : kBlockRead) << 14 | kHwordsWithHeader | Log2Of(access.rows) << 8;
  const uint32_t disabled_components = 0xF << access.components & 0xF;
  return (access.write ? kWrite : kRead) << 14 | (access.lanes > 8 ? 1 : 2) << 12 | disabled_components << 8;
}

Instruction MakeSend(Draft& draft, const Access& access, VarId data_variable) {
  const int row = draft.grf_bytes();
  const bool lsc = draft.kernel().target->Has(Message::kLsc);
  Instruction send;
  send.opcode = access.write || lsc ? Opcode::kSends : Opcode::kSend;
  send.function = static_cast<uint8_t>(lsc ? SharedFunction::kUgm : SharedFunction::kDc1);
  send.no_mask = access.lanes == 0;
  send.exec_size = static_cast<uint8_t>(std::max(access.lanes, 1));
  send.mask_offset = static_cast<uint8_t>(access.first_channel);
  send.src0_rows = static_cast<uint8_t>(CeilDiv(4 * send.exec_size, row));
  (access.write ? send.src1_rows : send.dst_rows) = static_cast<uint8_t>(access.rows);
  send.dst() = access.write ? Operand::Null() : access.data.AsPayload();
  send.src(0) = draft.AnyComponent(draft.AnyDwords(data_variable)).Plus(4 * access.first_channel).AsPayload();
  const uint32_t function = lsc ? LscFunction(access, row) : DataCacheFunction(access);
  Operand descriptor = Operand::Immediate(function | send.dst_rows << 20 | send.src0_rows << 25, Type::kUD);
  if (draft.kernel().options.efficient_64b) {
    send.src(1) = access.write ? access.data.AsPayload() : Operand::Null();
    MakeGeneral(draft, WideLscDescriptor(function), send);
    return send;
  }
  if (send.no_mask && draft.random.Percent(4)) descriptor = InAddressRegister(draft, descriptor, 0);
  if (!IsSplitSend(send.opcode)) {
    send.src(1) = descriptor;
    return send;
  }
  send.src(1) = access.write ? access.data.AsPayload() : Operand::Null();
  send.src(2) = Operand::Immediate(send.src1_rows << 6, Type::kUD);
  if (draft.random.Percent(4)) send.src(2) = InAddressRegister(draft, send.src(2), Abi::kExtendedDescriptorByte);
  send.src(3) = descriptor;
  return send;
}

void MoveBlocks(Draft& draft, bool write, const Operand& data, int rows, VarId variable) {
  for (int done = 0; done < rows;) {
    const auto piece = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(rows - done, kMaxMessageRows))));
    draft.Emit(MakeSend(draft, {write, data.Plus(done * draft.grf_bytes()), piece}, variable));
    done += piece;
  }
}

// Moves a vector of dwords under the mask. A message with fewer lanes than the kernel takes one component.
void MoveLanes(Draft& draft, bool write, const Vector& vector, bool predicated) {
  const int lanes = std::min(draft.simd(), draft.grf_bytes() / 2);
  const int component_rows = 4 * lanes / draft.grf_bytes();
  const int most = lanes < draft.simd() ? 1 : std::min(kMaxComponents, kMaxMessageRows / component_rows);
  for (int done = 0; done < vector.components; done += most) {
    const int count = std::min(most, vector.components - done);
    for (int first = 0; first < draft.simd(); first += lanes) {
      const Access access{write, draft.Component(vector, done).Plus(4 * first), count * component_rows, lanes, first,
                          count};
      const Instruction send = MakeSend(draft, access, vector.id);
      draft.Emit(predicated ? draft.UnderAnyFlag(send) : send);
    }
  }
}

// Blocks take fewer messages where those with lanes are narrower than the kernel.
bool PrefersBlocks(Draft& draft) { return draft.random.Percent(draft.simd() > draft.grf_bytes() / 2 ? 70 : 30); }

}  // namespace

Operand InAddressRegister(Draft& draft, const Operand& descriptor, int byte) {
  const VarId id = draft.Declare("D", File::kAddress, Type::kUD, SizeOf(Type::kUD));
  draft.kernel().variables[id].location = byte;
  draft.Emit(MakeNoMask(Opcode::kMov, 1, draft.Name(id), descriptor));
  return draft.Name(id);
}

void MakeGeneral(Draft& draft, uint64_t descriptor, Instruction& send) {
  const auto in_s0 = [&](int qword) {
    const Operand scalar = Operand::SpecialRegister(Special::kS0, 8 * qword, Type::kUQ);
    draft.Emit(MakeNoMask(Opcode::kMov, 1, scalar, draft.AnyScalar()));
    return scalar.AsPayload();
  };
  if (!IsGeneralSend(send.opcode)) send.opcode = Opcode::kSendg;
  if (!send.src(1).present()) send.src(1) = Operand::Null();
  send.src(2) = draft.random.Percent(10) ? in_s0(draft.random.Below(3)) : Operand::Null(Type::kNone);
  send.src(3) = Operand::Immediate(descriptor, Type::kUQ);
  if (send.src(2).is_storage() && draft.Rarely(30)) send.src(4) = in_s0(3);
}

Vector LoadVector(Draft& draft, int rows) {
  const Vector vector = draft.NewVector(draft.random.OneOf({Type::kUD, Type::kD, Type::kF}),
                                        CeilDiv(rows * draft.grf_bytes(), 4 * draft.simd()));
  if (PrefersBlocks(draft)) {
    MoveBlocks(draft, false, draft.Component(vector, 0), draft.RowsOf(vector), vector.id);
  } else {
    MoveLanes(draft, false, vector, false);
  }
  return vector;
}

void ReloadVector(Draft& draft) {
  const Vector vector = draft.AnyDwords();
  if (!vector.constant) MoveLanes(draft, false, vector, draft.random.Percent(50));
}

void StoreVector(Draft& draft, const Vector& vector) {
  if (draft.BytesOf(vector) >= draft.grf_bytes() &&
      (SizeOf(vector.type) != 4 ? draft.random.Percent(30) : PrefersBlocks(draft))) {
    MoveBlocks(draft, true, draft.Component(vector, 0), draft.RowsOf(vector), vector.id);
  } else if (SizeOf(vector.type) == 4) {
    MoveLanes(draft, true, vector, draft.random.Percent(5));
  } else {
    for (int i = 0; i < vector.components; ++i) Absorb(draft, draft.Component(vector, i));
  }
}

void StoreBlock(Draft& draft, const Operand& data, int rows) { MoveBlocks(draft, true, data, rows, data.variable()); }

// A response of a whole GRF into a variable of a few bytes.
void GatherNarrow(Draft& draft) {
  const int lanes = draft.random.OneOf({1, 2, 4});
  const VarId id = draft.Declare("G", File::kGrf, Type::kUD, 4 * lanes);
  draft.kernel().variables[id].align_words = static_cast<uint8_t>(draft.grf_bytes() / 2);
  Instruction send = MakeSend(draft, {false, draft.Name(id), 1, lanes}, id);
  send.no_mask = true;
  draft.Emit(send);
  draft.scalars.push_back({draft.Name(id).Plus(4 * draft.random.Below(lanes)), draft.depth});
}

void EndThread(Draft& draft) {
  if (draft.Rarely(40)) return EndThreadOddly(draft);
  const Operand payload = draft.Name(draft.Declare("Eot", File::kGrf, Type::kUD, draft.grf_bytes()));
  draft.Emit(MakeNoMask(Opcode::kMov, draft.grf_bytes() / 4, payload,
                        draft.Name(draft.kernel().RequireBuiltin(Builtin::kR0Copy))));
  Instruction send =
      MakeNoMask(Opcode::kSend, 1, Operand::Null(), payload.AsPayload(), Operand::Immediate(kEndOfThread, Type::kUD));
  send.function =
      static_cast<uint8_t>(draft.kernel().target->Has(Message::kLsc) ? SharedFunction::kGtwy : SharedFunction::kTs);
  send.src0_rows = 1;
  send.end_of_thread = true;
  if (draft.kernel().options.efficient_64b) {
    send.src(1) = Operand();
    MakeGeneral(draft, 0, send);
  }
  draft.Emit(send);
}

}  // namespace spillway::gen
