#include "visa/lower/lsc_operands.h"

#include <array>
#include <bit>

#include "visa/lower/operands.h"
#include "visa/lower/split.h"
#include "visa/lower/states.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

constexpr auto kLscDataSizes =
    std::to_array<std::string_view>({"d8", "d16", "d32", "d64", "d8u32", "d16u32", "d16u32h"});
constexpr std::array kLscVectorSizes = {1, 2, 3, 4, 8, 16, 32, 64};
// The L1 and L3 policies of loads and of stores, by their encodings on DG2 and PVC.
constexpr auto kLoadCaching =
    std::to_array<std::string_view>({"", "ucuc", "ucca", "cauc", "caca", "stuc", "stca", "rica"});
constexpr auto kStoreCaching =
    std::to_array<std::string_view>({"", "ucuc", "ucwb", "wtuc", "wtwb", "stuc", "stwb", "wbwb"});

// Splits at the commas that lie outside brackets.
std::vector<std::string_view> SplitTerms(std::string_view text) {
  std::vector<std::string_view> terms;
  int depth = 0;
  for (Cursor list(text); !list.done(); list.Take(',')) {
    terms.push_back(Trim(list.TakeWhile([&](char c) {
      depth += c == '(' || c == '<' ? 1 : c == ')' || c == '>' ? -1 : 0;
      return c != ',' || depth > 0;
    })));
  }
  return terms;
}

// The IR knows the lanes of 32-bit and 64-bit addresses only.
Operand WidenAddresses(const Operand& words, Lowering& in) {
  if (!words.is_storage()) return words;
  const Operand dwords = in.Temporary(File::kGrf, Type::kUD, 4 * in.statement.exec_size);
  Instruction move = in.StartUnpredicated(Opcode::kMov);
  move.dst() = dwords.AsDst();
  move.src(0) = words.As(Type::kUW).AsSource(Region::Strided(1));
  EmitSplit(move, in);
  in.MarkInexact();
  return dwords;
}

// `0x4*V1-0x10`
Operand ReadAddressTerm(std::string_view term, const LscAddress& address, Lowering& in) {
  Cursor text(term);
  int scale = 1;
  if (Contains(term, "*")) {
    scale = text.TakeInteger(1, UINT16_MAX).value_or(1);
    text.Take('*');
  }
  const auto [base, offset] = ReadOffsetTerm(text.rest(), in);
  return AdjustAddresses(address.size == ":a16" ? WidenAddresses(base, in) : base, address.type(), scale,
                         Operand::Immediate(static_cast<uint32_t>(offset), Type::kD), in);
}

Payload StridedPayload(const LscAddress& address, Lowering& in) {
  constexpr int kPitchByte = 8;
  in.MarkInexact();
  const auto [base, offset] = ReadOffsetTerm(address.terms[0], in);
  const Operand pitch = address.terms.size() > 1 ? ReadRaw(address.terms[1], in) : Operand::Immediate(0, Type::kUD);
  return MakeHeader(HeaderBase::kZero, {{0, base, offset}, {kPitchByte, pitch}}, in);
}

// The two bits of the descriptor that say what the address is relative to.
uint32_t SurfaceKind(std::string_view model, Lowering& in) {
  if (model == "flat") return 0;
  if (model == "bss") return 1;
  if (model == "ss") return 2;
  if (model != "bti" && model != "arg" && model != "surf") in.Fail(model, "expected flat, bti, ss, bss, surf or arg");
  return 3;
}

void SetLscSurface(const LscAddress& address, SendParts& parts, Lowering& in) {
  constexpr int kArgumentsByte = 56;
  const bool flat = address.model == "flat";
  if (flat && (address.surface.empty() || ParseNumber(address.surface, 0, 0))) return;
  in.MarkInexact();
  parts.descriptor |= SurfaceKind(address.model, in) << 29;
  if (flat || address.model == "surf") in.NeedWideDescriptors(address.model);
  if (address.model == "arg") {
    if (in.has_wide_descriptors()) parts.surface = in.R0().Plus(kArgumentsByte).As(Type::kUQ);
    return;
  }
  const Operand surface = ReadState(address.surface, in);
  if (in.has_wide_descriptors()) {
    parts.surface = surface;
  } else if (address.model != "bti") {
    parts.extended_descriptor = InAddressRegister(Opcode::kMov, surface, Operand(), true, in);
  } else if (surface.is_immediate()) {
    parts.extended_descriptor =
        Operand::Immediate((surface.bits() & 0xFF) << 24 | (parts.second.rows & 0x1F) << 6, Type::kUD);
  } else {
    parts.extended_descriptor = InAddressRegister(Opcode::kShl, surface, Operand::Immediate(24, Type::kUW), true, in);
  }
}

}  // namespace

LscData ReadLscData(std::string_view word, Lowering& in) {
  Cursor text(word);
  LscData data{ReadRaw(text.TakeWhile([](char c) { return c != ':'; }), in)};
  text.Take(':');
  std::string size(text.TakeWhile([](char c) { return c != 'x' && c != 't' && c != '.'; }));
  std::ranges::replace(size, 'c', 'u');  // d8c32 is another name for d8u32
  const std::optional<uint32_t> encoding = EncodingOf(kLscDataSizes, size);
  if (!encoding) in.Fail(word, "expected a data size, such as V1:d32x4");
  data.element_bytes = encoding.value_or(0) <= 3 ? 1 << encoding.value_or(0) : 4;
  data.bits = encoding.value_or(0) << 9;
  data.shape = text.rest();
  return data;
}

int LscVectorRows(int lane_bytes, const Lowering& in) {
  return in.RowsFor(lane_bytes * std::max(in.statement.exec_size, in.kernel.target->intel().native_simd));
}

int ReadVectorShape(LscData& data, Lowering& in) {
  Cursor text(data.shape);
  const int component_rows = LscVectorRows(data.element_bytes, in);
  if (text.Take('.')) {
    const uint32_t channels = ReadChannelMask(text.rest(), in);
    data.bits |= channels << 12;
    return std::popcount(channels) * component_rows;
  }
  const int elements = text.Take('x') ? text.TakeInteger(1, 64).value_or(0) : 1;
  const bool transposed = text.Take('t');
  const std::optional<uint32_t> encoding = EncodingOf(kLscVectorSizes, elements);
  if (!encoding || !text.done()) in.Fail(data.shape, "a vector has 1, 2, 3, 4, 8, 16, 32 or 64 elements");
  data.bits |= encoding.value_or(0) << 12 | (transposed ? kLscTransposed : 0);
  return transposed ? in.statement.exec_size * in.RowsFor(elements * data.element_bytes) : elements * component_rows;
}

LscAddress ReadLscSurface(std::string_view word, Lowering& in) {
  const size_t open = word.find('[');
  const size_t close = word.rfind(']');
  LscAddress address;
  Cursor head(word.substr(0, open));
  address.model = head.TakeName();
  if (head.Take('(') && head.rest().ends_with(')')) {
    const std::vector<std::string_view> parts = SplitTerms(head.rest().substr(0, head.rest().size() - 1));
    if (!parts.empty()) address.surface = parts[0];
  } else if (!head.done()) {
    in.Fail(word, "expected a surface, such as bti(0x4)");
  }
  if (open != std::string_view::npos && close != std::string_view::npos && open < close) {
    address.terms = SplitTerms(word.substr(open + 1, close - open - 1));
    address.size = word.substr(close + 1);
  }
  return address;
}

LscAddress ReadLscAddress(std::string_view word, Lowering& in) {
  LscAddress address = Contains(word, "[") ? ReadLscSurface(word, in) : LscAddress();
  if (address.terms.empty()) {
    in.Fail(word, "expected an address, such as flat[V1]:a64");
    address.terms.emplace_back();
  }
  return address;
}

OffsetTerm ReadOffsetTerm(std::string_view term, Lowering& in) {
  // The first character may be the sign of a number.
  const size_t sign = std::min(term.find_first_of("+-", 1), term.size());
  Cursor text(term.substr(sign));
  const bool negative = text.Take('-');
  const bool has_offset = negative || text.Take('+');
  const std::optional<int> offset = has_offset ? ParseNumber(text.rest(), -INT32_MAX, INT32_MAX) : 0;
  if (!offset) return {in.Fail(term, "expected NAME+OFFSET")};
  return {ReadRaw(Trim(term.substr(0, sign)), in), negative ? -*offset : *offset};
}

Payload AddressPayload(const LscAddress& address, bool transposed, Lowering& in) {
  if (in.statement.name.ends_with("_strided")) return StridedPayload(address, in);
  const int lane_bytes = SizeOf(address.type());
  std::vector<Operand> coordinates;
  coordinates.reserve(address.terms.size());
  for (const std::string_view term : address.terms) coordinates.push_back(ReadAddressTerm(term, address, in));
  if (coordinates.size() > 1) return Concatenate(coordinates, lane_bytes, LscVectorRows(lane_bytes, in), in);
  return PayloadAt(coordinates[0], transposed ? 1 : LscVectorRows(lane_bytes, in), in);
}

SharedFunction ReadLscUnit(Lowering& in) {
  const SharedFunction unit = ParseSharedFunction(in.statement.suffix(0)).value_or(SharedFunction::kDc0);
  if (!IsLsc(unit)) in.Fail(in.statement.mnemonic, "expected .ugm, .ugml, .slm or .tgm");
  return unit;
}

void EmitLscSend(SendParts parts, const LscAddress& address, bool writes_memory, Lowering& in) {
  const std::string caching = Concat(in.statement.suffix(1), in.statement.suffix(2));
  if (!caching.empty()) in.MarkInexact();  // its encoding differs between platforms
  parts.descriptor |= EncodingOf(writes_memory ? kStoreCaching : kLoadCaching, caching).value_or(0) << 17;
  SetLscSurface(address, parts, in);
  EmitSend(parts, in);
}

}  // namespace spillway::visa
