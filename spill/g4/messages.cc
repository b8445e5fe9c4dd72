#include "spill/g4/messages.h"

#include "visa/ir/abi.h"

namespace spillway::g4 {

using visa::Instruction;
using visa::Message;
using visa::Opcode;
using visa::Operand;
using visa::Type;

Operand GrfAt(int byte_offset, Type type) { return Operand::Register(visa::File::kGrf, byte_offset, type); }

Operand ExtendedDescriptorRegister() {
  return Operand::Register(visa::File::kAddress, visa::Abi::kExtendedDescriptorByte, Type::kUD);
}

Instruction MakeIntrinsic(Opcode opcode, const Operand& data, int rows, int offset) {
  const bool store = opcode == Opcode::kSpill;
  Instruction inst;
  inst.opcode = opcode;
  inst.role = store ? visa::Role::kSpill : visa::Role::kFill;
  inst.no_mask = true;
  inst.scratch_offset = offset;
  (store ? inst.src(0) : inst.dst()) = data.AsPayload().As(Type::kUD);
  (store ? inst.src0_rows : inst.dst_rows) = static_cast<uint8_t>(rows);
  return inst;
}

Instruction MakeScratchSend(const visa::ScratchMessage& message, int address, const Operand& data, int grf_bytes) {
  constexpr int kDataCache0 = 0xA;
  const int rows = message.bytes / grf_bytes;
  const bool lsc = message.form == Message::kLsc;
  const Operand descriptor =
      Operand::Immediate(EncodeScratch(message, grf_bytes), message.general ? Type::kUQ : Type::kUD);
  Instruction send;
  send.opcode = message.general ? Opcode::kSendg : lsc || message.write ? Opcode::kSends : Opcode::kSend;
  send.function = static_cast<uint8_t>(lsc ? visa::SharedFunction::kUgm : visa::SharedFunction::kDc0);
  send.no_mask = true;
  const bool narrow = rows == 1 && (message.write || message.form == Message::kOword);
  send.exec_size = lsc ? 1 : narrow ? 8 : 16;
  send.src(0) = GrfAt(address * grf_bytes, Type::kNone).AsPayload();
  send.src0_rows = static_cast<uint8_t>(message.scattered ? rows : 1);
  (message.write ? send.src1_rows : send.dst_rows) = static_cast<uint8_t>(rows);
  if (send.opcode == Opcode::kSend) {
    send.dst() = data.As(Type::kUD).AsDst();
    send.src(1) = descriptor;
    return send;
  }
  send.dst() = (message.write ? Operand::Null() : data.As(Type::kUD)).AsPayload();
  send.src(1) = (message.write ? data : Operand::Null()).As(Type::kNone).AsPayload();
  send.src(2) = lsc ? ExtendedDescriptorRegister() : Operand::Immediate(kDataCache0 | rows << 6, Type::kUD);
  send.src(3) = descriptor;
  if (!message.general) return send;
  send.dst() = send.dst().As(Type::kNone);
  send.src(2) = visa::ScratchSurfaceInS0();
  return send;
}

std::vector<Instruction> MakeLaneAddresses(int rows_at, int channels, int base) {
  const Operand numbers = GrfAt(rows_at + 4 * channels, Type::kUW);
  const Operand addresses = GrfAt(rows_at);
  std::vector<Instruction> code = {MakeNoMask(Opcode::kMov, 8, numbers, Operand::Immediate(0x76543210, Type::kV))};
  for (int known = 8; known < channels; known *= 2) {
    code.push_back(
        MakeNoMask(Opcode::kAdd, known, numbers.Plus(2 * known), numbers, Operand::Immediate(known, Type::kUW)));
  }
  code.push_back(MakeNoMask(Opcode::kAdd, channels, addresses, numbers, numbers));
  code.push_back(MakeNoMask(Opcode::kAdd, channels, addresses, addresses, addresses));
  code.push_back(MakeNoMask(Opcode::kAdd, channels, addresses, addresses, Operand::Immediate(base, Type::kUW)));
  return code;
}

}  // namespace spillway::g4
