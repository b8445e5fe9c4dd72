// lsc_load.ugm.ca.ca (M1, 16) V1:d32x4 flat[V2+0x10]:a64
#include <array>

#include "visa/lower/instructions.h"
#include "visa/lower/lsc_operands.h"
#include "visa/lower/operands.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

// In the order of their encodings, after `lsc_`.
constexpr auto kLscOperations = std::to_array<std::string_view>(
    {"load",          "load_strided", "load_quad",     "load_block2d",      "store",
     "store_strided", "store_quad",   "store_block2d", "atomic_iinc",       "atomic_idec",
     "atomic_load",   "atomic_store", "atomic_iadd",   "atomic_isub",       "atomic_smin",
     "atomic_smax",   "atomic_umin",  "atomic_umax",   "atomic_icas",       "atomic_fadd",
     "atomic_fsub",   "atomic_fmin",  "atomic_fmax",   "atomic_fcas",       "atomic_and",
     "atomic_or",     "atomic_xor",   "load_status",   "store_uncompressed"});

uint32_t AddressSizeBits(const LscAddress& address) { return (address.type() == Type::kUQ ? 3U : 2U) << 7; }

void LowerLscAccess(std::string_view operation, uint32_t encoding, Lowering& in) {
  const bool stores = operation.starts_with("store");
  const bool atomic = operation.starts_with("atomic");
  in.ExpectOperands(atomic ? 4 : 2);
  LscData data = ReadLscData(in.Word(stores ? 1 : 0), in);
  const LscAddress address = ReadLscAddress(in.Word(stores ? 0 : 1), in);
  SendParts parts{ReadLscUnit(in)};
  const int rows = ReadVectorShape(data, in);
  parts.descriptor = encoding | data.bits | AddressSizeBits(address);
  parts.first = AddressPayload(address, data.shape.ends_with('t'), in);
  if (stores) parts.second = PayloadAt(data.operand, rows, in);
  if (!stores) parts.response = ResponseAt(data.operand, operation == "load_status" ? 1 : rows, in);
  if (atomic) {
    parts.second = Concatenate(std::array{ReadRaw(in.Word(2), in), ReadRaw(in.Word(3), in)}, data.element_bytes,
                               LscVectorRows(data.element_bytes, in), in);
  }
  EmitLscSend(parts, address, stores || atomic, in);
}

// It uses its registers as the float operation of the same name does, and gets the descriptor of that.
void LowerBfloatAtomic(Lowering& in) {
  const std::string operation = Concat("atomic_", in.statement.name.substr(std::string_view("lsc_atomic_b").size()));
  LowerLscAccess(operation, EncodingOf(kLscOperations, operation).value_or(0), in);
}

// lsc_apndctr_atomic_add.ugm (M1, 16) V1:d32 bti(0xA0) V2:d32
// The counter belongs to the surface, so the data takes the place of the addresses. With 64-bit descriptors the text
// is that of any other atomic, and its address is not used.
void LowerAppendCounter(Lowering& in) {
  constexpr uint32_t kCounterAdd = 0x28;
  const std::string_view name = in.statement.name;
  const bool has_address = Count(in.statement.operands) == 4;
  if (!has_address) in.ExpectOperands(3);
  LscData result = ReadLscData(in.Word(0), in);
  const int rows = ReadVectorShape(result, in);
  SendParts parts{ReadLscUnit(in), kCounterAdd + (name.ends_with("add") ? 0 : name.ends_with("sub") ? 1 : 2)};
  parts.descriptor |= result.bits;
  parts.first = PayloadAt(has_address ? ReadRaw(in.Word(2), in) : ReadLscData(in.Word(2), in).operand, rows, in);
  parts.response = ResponseAt(result.operand, rows, in);
  EmitLscSend(parts, ReadLscSurface(in.Word(1), in), true, in);
}

// lsc_read_state_info.tgm V1 bti(0x4)[V2]
void LowerStateInfo(Lowering& in) {
  constexpr uint32_t kReadStateInfo = 0x1E;
  constexpr int kStateInfoBytes = 64;
  in.ExpectOperands(2);
  const LscAddress address = ReadLscSurface(in.Word(1), in);
  const Operand level = address.terms.empty() ? Operand::Null() : ReadRaw(address.terms[0], in);
  SendParts parts{ReadLscUnit(in), kReadStateInfo};
  parts.first = PayloadAt(level.is_variable() ? level : in.R0(), 1, in);
  parts.response = ResponseAt(ReadRaw(in.Word(0), in), in.RowsFor(kStateInfoBytes), in);
  EmitLscSend(parts, address, false, in);
}

// lsc_extended_cache_ctrl.ugm.reset.64B (M1, 16) flat[V1]:a64
// It has only addresses, as a prefetch does, and gets the descriptor of one.
void LowerCacheControl(Lowering& in) {
  constexpr uint32_t kLoadDwords = 2 << 9;
  in.ExpectOperands(1);
  in.NeedWideDescriptors(in.statement.name);
  const LscAddress address = ReadLscAddress(in.Word(0), in);
  SendParts parts{ReadLscUnit(in), kLoadDwords | AddressSizeBits(address)};
  parts.first = AddressPayload(address, false, in);
  EmitLscSend(parts, address, false, in);
}

void LowerLscFence(Lowering& in) {
  constexpr uint32_t kFence = 0x1F;
  const Payload done = {in.Temporary(File::kGrf, Type::kUD, in.grf_bytes()), 1};
  EmitSend(SendParts{ReadLscUnit(in), kFence, done, Payload{in.R0(), 1}}, in);
}

constexpr auto kLscRules = std::to_array<Rule>({
    {"lsc_fence", LowerLscFence},
    {"lsc_atomic_bfadd", LowerBfloatAtomic},
    {"lsc_atomic_bfsub", LowerBfloatAtomic},
    {"lsc_atomic_bfmin", LowerBfloatAtomic},
    {"lsc_atomic_bfmax", LowerBfloatAtomic},
    {"lsc_atomic_bfcas", LowerBfloatAtomic},
    {"lsc_apndctr_atomic_add", LowerAppendCounter},
    {"lsc_apndctr_atomic_sub", LowerAppendCounter},
    {"lsc_apndctr_atomic_store", LowerAppendCounter},
    {"lsc_read_state_info", LowerStateInfo},
    {"lsc_extended_cache_ctrl", LowerCacheControl},
});

}  // namespace

bool LowerLscMessage(Lowering& in) {
  Cursor name(in.statement.name);
  if (!name.Take("lsc_")) return false;
  if (LowerLscBlock(in) || ApplyInexactRule(kLscRules, in)) return true;
  const std::optional<uint32_t> encoding = EncodingOf(kLscOperations, name.rest());
  if (encoding) LowerLscAccess(name.rest(), *encoding, in);
  return encoding.has_value();
}

}  // namespace spillway::visa
