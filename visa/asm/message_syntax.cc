#include "visa/asm/message_syntax.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "visa/asm/dialect.h"
#include "visa/asm/operand_syntax.h"
#include "visa/ir/abi.h"
#include "visa/ir/message.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

// The low bits of an extended descriptor. The instruction itself encodes the shared function and EOT, and from Xe-HPG
// on the length of src1.
constexpr uint32_t kFunctionAndLengthBits = 0x7FF;
constexpr int kSecondLengthShift = 6;
constexpr uint32_t kCoarsePixelBit = 0x800;

// Bits 30:29 of an LSC descriptor.
enum class LscSurface : uint8_t { kFlat, kBindlessState, kState, kTableIndex, kUnknown };

LscSurface LscSurfaceOf(const Instruction& send) {
  if (!send.descriptor().is_immediate()) return LscSurface::kUnknown;
  return static_cast<LscSurface>((send.descriptor().bits() >> 29) & 3);
}

// Bits 16:4 of the offset go in bits 31:19 of the field, and bits 3:0 in bits 15:12.
uint32_t ImmediateOffsetField(int offset) {
  const auto bits = static_cast<uint32_t>(offset);
  return (bits >> 4) << 19 | (bits & 0xF) << 12;
}

class MessageSpeller {
 public:
  MessageSpeller(const Kernel& kernel, const Instruction& send)
      : kernel_(kernel), send_(send), dialect_(DialectOf(*kernel.target)), split_(IsSplitSend(send.opcode)) {}

  absl::StatusOr<MessageSpelling> Spell() && {
    const Operand& descriptor = send_.descriptor();
    if (descriptor.is_storage() && (descriptor.file != File::kAddress || descriptor.offset != 0)) {
      return BadInput("a descriptor in a register must be in a0.0");
    }
    spelling_.mnemonic = Concat(IsOrderedSend(send_.opcode) ? "sendc." : "send.", NameOf(send_.shared_function()));
    spelling_.operands = {SpellRow(kernel_, send_.dst()), SpellRow(kernel_, send_.src(0))};
    SPILLWAY_RETURN_IF_ERROR(split_ && send_.src(2).is_storage() ? AddExtendedRegister() : AddExtendedImmediate());
    spelling_.operands.push_back(descriptor.is_immediate() ? absl::StrFormat("0x%08X", descriptor.bits())
                                                           : SpellRegister(kernel_, descriptor.As(Type::kUD)));
    return std::move(spelling_);
  }

 private:
  // A payload with no length takes it from the extended descriptor.
  void AddSecondPayload(bool with_length) {
    const std::string row = split_ ? SpellRow(kernel_, send_.src(1)) : "null";
    spelling_.operands.push_back(with_length ? Concat(row, ":", send_.src1_rows) : row);
  }

  absl::Status AddExtendedImmediate() {
    if (split_ && !send_.src(2).is_immediate() && send_.src(2).kind != OperandKind::kNull)
      return BadInput("an extended descriptor is an immediate or a register");
    uint32_t bits = split_ ? static_cast<uint32_t>(send_.src(2).bits()) & ~kFunctionAndLengthBits : 0;
    const bool holds_length = dialect_ < Dialect::kXeHpg;
    if (holds_length) {
      bits |= uint32_t{send_.src1_rows} << kSecondLengthShift;
    } else if ((bits & kCoarsePixelBit) != 0) {
      return BadInput("bit 11 of this extended descriptor asks for coarse pixel shading, which is for graphics");
    }
    AddSecondPayload(!holds_length);
    spelling_.operands.push_back(absl::StrFormat("0x%X", bits));
    return absl::OkStatus();
  }

  absl::Status AddExtendedRegister() {
    if (send_.src(2).file != File::kAddress) return BadInput("an extended descriptor in a register must be in a0");
    const bool lsc = IsLsc(send_.shared_function());
    // There the instruction always has the length, and may have an offset.
    const bool own_format = send_.shared_function() == SharedFunction::kUgm && !kernel_.target->intel().lsc_needs_exbso;
    const LscSurface surface = lsc ? LscSurfaceOf(send_) : LscSurface::kUnknown;
    if (lsc && !own_format && surface == LscSurface::kUnknown) {
      return BadInput("the format of this extended descriptor depends on the descriptor, which is in a register too");
    }
    spelling_.exbso = dialect_ != Dialect::kXeLp && !own_format && surface != LscSurface::kTableIndex;
    // The assembler takes a length as a request for ExBSO.
    AddSecondPayload(spelling_.exbso || own_format);
    // With the other kinds of surface, the register has the offset.
    const int offset = surface == LscSurface::kFlat || surface == LscSurface::kTableIndex ? 0 : MessageOffset();
    if (offset != 0 && (!own_format || !kernel_.target->intel().lsc_immediate_offsets))
      return BadInput("this message has no field for its immediate offset");
    const std::string name = SpellRegister(kernel_, send_.src(2).As(Type::kUD));
    spelling_.operands.push_back(offset == 0 ? name : absl::StrFormat("0x%08X:%s", ImmediateOffsetField(offset), name));
    return absl::OkStatus();
  }

  // The input's own messages only have it in their note, as `[A+0x40]`.
  int MessageOffset() const {
    const std::string_view note = kernel_.text[send_.note];
    const size_t address = note.rfind("[A");
    if (send_.inserted() || address == std::string_view::npos) return send_.message_offset;
    Cursor offset(note.substr(address + 2));
    offset.Take('+');
    return offset.TakeInteger(-kLscImmediateBias, kLscImmediateBias - 1).value_or(0);
  }

  const Kernel& kernel_;
  const Instruction& send_;
  Dialect dialect_;
  bool split_;
  MessageSpelling spelling_;
};

// Only the long form has room for an operand that ends above r255.
MessageSpelling SpellGeneralSend(const Kernel& kernel, const Instruction& send) {
  const auto ends_high = [&](const Operand& each, int rows) {
    return each.is_direct(File::kGrf) && each.offset / kernel.grf_bytes() + std::max(1, rows) > kGrfsWithoutSendg;
  };
  const bool is_long = ends_high(send.dst(), send.dst_rows) || ends_high(send.src(0), send.src0_rows) ||
                       ends_high(send.src(1), send.src1_rows);
  MessageSpelling spelling;
  spelling.mnemonic =
      Concat(is_long ? "sendgx" : "sendg", IsOrderedSend(send.opcode) ? "c." : ".", NameOf(send.shared_function()));
  spelling.operands = {SpellRow(kernel, send.dst()), Concat(SpellRow(kernel, send.src(0)), ":", send.src0_rows),
                       Concat(SpellRow(kernel, send.src(1)), ":", send.src1_rows)};
  for (const Port port : {Port::kSrc2, Port::kSrc4}) {
    if (send[port].is_storage()) spelling.operands.push_back(Concat("s0.", send[port].offset));
  }
  spelling.operands.push_back(absl::StrFormat("0x%X", send.descriptor().bits()));
  return spelling;
}

}  // namespace

absl::StatusOr<MessageSpelling> SpellMessage(const Kernel& kernel, const Instruction& send) {
  if (IsGeneralSend(send.opcode)) return SpellGeneralSend(kernel, send);
  return MessageSpeller(kernel, send).Spell();
}

}  // namespace spillway::visa
