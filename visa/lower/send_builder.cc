#include "visa/lower/send_builder.h"

#include <algorithm>
#include <bit>

#include "visa/ir/abi.h"
#include "visa/ir/message.h"
#include "visa/lower/operands.h"
#include "visa/lower/split.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

constexpr int kMaxFirstRows = 15;
// A length field holds 31 at most, which a 2D block message reads as 32.
constexpr int kMaxDataRows = 32;

Type UnsignedOfSize(int bytes) { return bytes == 8 ? Type::kUQ : bytes == 2 ? Type::kUW : Type::kUD; }

void MoveLanes(const Operand& to, const Operand& from, Lowering& in) {
  Instruction move = in.StartUnpredicated(Opcode::kMov);
  move.dst() = to.AsDst();
  move.src(0) = from.is_storage() ? from.As(to.type).AsSource(Region::Strided(1)) : Operand::Immediate(0, to.type);
  if (from.is_immediate()) move.src(0) = from;
  EmitSplit(move, in);
}

// A variable may end before the last GRF of the message does.
Operand CopyToGrfBoundary(const Operand& operand, int rows, Lowering& in) {
  const int size = in.kernel.variables[operand.variable()].size_bytes;
  const int bytes = std::min(rows * in.grf_bytes(), size - operand.offset);
  if (bytes <= 0) return in.Fail(in.statement.mnemonic, "a payload starts outside its variable");
  const Operand copy = in.Temporary(File::kGrf, Type::kUD, rows * in.grf_bytes());
  const int element = SizeOf(operand.type);
  for (int done = 0; done + element <= bytes;) {
    int channels = 16;
    while (done + channels * element > bytes) channels /= 2;
    EmitSplit(MakeNoMask(Opcode::kMov, channels, copy.As(operand.type).Plus(done), operand.Plus(done)), in);
    done += channels * element;
  }
  in.MarkInexact();
  return copy;
}

void AddDescriptors(const SendParts& parts, Instruction& send, Lowering& in) {
  const auto length = [](const Payload& payload) {
    return static_cast<uint32_t>(std::min(payload.rows, kMaxDataRows - 1));
  };
  send.src(2) = parts.extended_descriptor.present() ? parts.extended_descriptor
                                                    : Operand::Immediate(length(parts.second) << 6, Type::kUD);
  const uint32_t index = parts.surface.is_immediate() ? parts.surface.bits() & 0xFF : 0;
  send.src(3) = Operand::Immediate(parts.descriptor | index | length(parts.response) << 20 | length(parts.first) << 25,
                                   Type::kUD);
  if (parts.surface.is_storage()) send.src(3) = InAddressRegister(Opcode::kOr, parts.surface, send.src(3), false, in);
}

// A qword of s0 that holds the value, or null if there is none.
Operand InScalarRegister(const Operand& value, int qword, Lowering& in) {
  if (!value.is_storage() && !value.is_immediate()) return Operand::Null(Type::kNone);
  if (value.is_direct(File::kSpecial) && value.id == static_cast<int>(Special::kS0)) return value.AsPayload();
  const Operand scalar = Operand::SpecialRegister(Special::kS0, 8 * qword, Type::kUQ);
  in.Emit(MakeNoMask(Opcode::kMov, 1, scalar, value));
  return scalar.AsPayload();
}

void AddWideDescriptor(const SendParts& parts, Instruction& send, Lowering& in) {
  in.MarkInexact();
  send.opcode = Opcode::kSendg;
  send.dst() = send.dst().As(Type::kNone);
  const uint64_t converted = IsLsc(parts.function) ? WideLscDescriptor(parts.descriptor) : parts.descriptor;
  send.src(3) = Operand::Immediate(parts.wide_descriptor.value_or(converted), Type::kUQ);
  send.src(2) = InScalarRegister(parts.surface, 0, in);
  const Operand second = InScalarRegister(parts.second_state, 1, in);
  if (second.is_storage()) send[send.src(2).is_storage() ? Port::kSrc4 : Port::kSrc2] = second;
}

}  // namespace

int VectorRows(int lane_bytes, int components, const Lowering& in) {
  // No message is narrower than eight channels.
  return components * in.RowsFor(lane_bytes * std::max(in.statement.exec_size, 8));
}

int ImageBlockRows(int width, int height, const Lowering& in) {
  return in.RowsFor(static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(width, 4)))) * height);
}

Payload PayloadAt(const Operand& operand, int rows, Lowering& in) {
  if (operand.is_variable() && rows > 0 && rows <= kMaxDataRows && in.StartOf(operand) % in.grf_bytes() != 0)
    return {CopyToGrfBoundary(operand, rows, in), rows};
  return ResponseAt(operand, rows, in);
}

Payload ResponseAt(const Operand& operand, int rows, Lowering& in) {
  if (operand.kind == OperandKind::kRegister) in.Fail(in.statement.mnemonic, "a payload is a general variable");
  if (!operand.is_variable() || rows == 0) return {};
  in.Align(operand, in.grf_bytes());
  return {operand, rows};
}

Payload Concatenate(std::span<const Operand> vectors, int lane_bytes, Lowering& in) {
  return Concatenate(vectors, lane_bytes, VectorRows(lane_bytes, 1, in), in);
}

Payload Concatenate(std::span<const Operand> vectors, int lane_bytes, int vector_rows, Lowering& in) {
  while (!vectors.empty() && vectors.back().kind == OperandKind::kNull) vectors = vectors.first(vectors.size() - 1);
  if (vectors.empty()) return {};
  const int pitch = vector_rows * in.grf_bytes();
  const int rows = vector_rows * Count(vectors);
  bool in_place = true;
  for (int i = 0; i < Count(vectors); ++i) {
    in_place &= vectors[i].is_variable() && vectors[i].id == vectors[0].id &&
                vectors[i].offset == vectors[0].offset + i * pitch;
  }
  if (in_place || rows > kMaxDataRows) return PayloadAt(vectors[0], rows, in);
  const Operand together = in.Temporary(File::kGrf, UnsignedOfSize(lane_bytes), rows * in.grf_bytes());
  for (int i = 0; i < Count(vectors); ++i) MoveLanes(together.Plus(i * pitch), vectors[i], in);
  in.MarkInexact();
  return {together, rows};
}

Payload MakeHeader(HeaderBase base, std::initializer_list<HeaderField> fields, Lowering& in) {
  const Operand header = in.Temporary(File::kGrf, Type::kUD, in.grf_bytes());
  const Operand background = base == HeaderBase::kR0 ? in.R0() : Operand::Immediate(0, Type::kUD);
  in.Emit(MakeNoMask(Opcode::kMov, in.grf_bytes() / 4, header, background));
  for (const HeaderField& field : fields) {
    const Type type = SizeOf(field.value.type) == 8 && field.byte % 8 == 0 ? Type::kUQ : Type::kUD;
    const Operand to = header.As(type).Plus(field.byte);
    const Operand addend = Operand::Immediate(static_cast<uint32_t>(field.addend), Type::kD);
    in.Emit(field.addend == 0 ? MakeNoMask(Opcode::kMov, 1, to, field.value)
                              : MakeNoMask(Opcode::kAdd, 1, to, field.value, addend));
  }
  return {header, 1};
}

Operand AdjustAddresses(const Operand& addresses, Type type, int scale, const Operand& offset, Lowering& in) {
  Operand current = addresses;
  const auto apply = [&](Opcode opcode, const Operand& by) {
    const Operand result = in.Temporary(File::kGrf, type, in.statement.exec_size * SizeOf(type));
    Instruction inst = in.StartUnpredicated(opcode);
    inst.dst() = result.AsDst();
    inst.src(0) = current.is_storage() ? current.As(type).AsSource(Region::Strided(1)) : current;
    inst.src(1) = by;
    EmitSplit(inst, in);
    in.MarkInexact();
    current = result;
  };
  if (scale != 1) apply(Opcode::kMul, Operand::Immediate(scale, Type::kUW));
  if (!offset.is_immediate() || offset.bits() != 0 || addresses.is_immediate()) apply(Opcode::kAdd, offset);
  return current;
}

uint32_t ReadChannelMask(std::string_view letters, Lowering& in) {
  uint32_t mask = 0;
  for (const char letter : letters) {
    const size_t position = std::string_view("RGBAxyzw").find(letter);
    if (position == std::string_view::npos) in.Fail(letters, Concat("'", letters, "' is not a set of channels"));
    mask |= 1U << position % 4;
  }
  if (mask == 0) in.Fail(in.statement.mnemonic, Concat(in.statement.name, " needs channels, such as .RGBA"));
  return mask;
}

Operand InAddressRegister(Opcode opcode, const Operand& a, const Operand& b, bool extended, Lowering& in) {
  const VarId id =
      in.kernel.AddVariable(Concat("descriptor", in.kernel.variables.size()), File::kAddress, Type::kUD, 4, 2);
  in.kernel.variables[id].location = extended ? Abi::kExtendedDescriptorByte : 0;
  const Operand descriptor = Operand::Variable(id, File::kAddress, 0, Type::kUD);
  in.Emit(MakeNoMask(opcode, 1, descriptor, a, b));
  in.MarkInexact();
  return descriptor;
}

void EmitSend(const SendParts& parts, Lowering& in) {
  if (parts.first.rows > kMaxFirstRows || std::max(parts.second.rows, parts.response.rows) > kMaxDataRows) {
    in.Fail(in.statement.mnemonic, "the message is longer than a send can carry");
  }
  Instruction send = in.Start(Opcode::kSends);
  send.function = static_cast<uint8_t>(parts.function);
  send.end_of_thread = parts.end_of_thread;
  send.note = in.kernel.text.Add(in.statement.mnemonic);
  send.dst_rows = static_cast<uint8_t>(parts.response.rows);
  send.src0_rows = static_cast<uint8_t>(parts.first.rows);
  send.src1_rows = static_cast<uint8_t>(parts.second.rows);
  send.dst() = parts.response.start.AsPayload();
  send.src(0) = parts.first.start.AsPayload().As(Type::kNone);
  send.src(1) = parts.second.start.AsPayload().As(Type::kNone);
  const bool wide = in.has_wide_descriptors() && !parts.extended_descriptor.present();
  wide ? AddWideDescriptor(parts, send, in) : AddDescriptors(parts, send, in);
  in.Emit(send);
}

}  // namespace spillway::visa
