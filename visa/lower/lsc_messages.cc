// lsc_load.ugm.ca.ca (M1, 16) V1:d32x4 flat[V2+0x10]:a64
#include <algorithm>
#include <array>
#include <bit>

#include "visa/lower/instructions.h"
#include "visa/lower/operands.h"
#include "visa/lower/send_builder.h"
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
constexpr auto kLscDataSizes =
    std::to_array<std::string_view>({"d8", "d16", "d32", "d64", "d8u32", "d16u32", "d16u32h"});
constexpr std::array kLscVectorSizes = {1, 2, 3, 4, 8, 16, 32, 64};
// The L1 and L3 policies of loads and of stores, by their encodings on DG2 and PVC.
constexpr auto kLoadCaching =
    std::to_array<std::string_view>({"", "ucuc", "ucca", "cauc", "caca", "stuc", "stca", "rica"});
constexpr auto kStoreCaching =
    std::to_array<std::string_view>({"", "ucuc", "ucwb", "wtuc", "wtwb", "stuc", "stwb", "wbwb"});
constexpr uint32_t kLscTransposed = 1 << 15;
constexpr uint32_t kLscVnni = 1 << 7;

template <typename Table, typename Value>
std::optional<uint32_t> EncodingOf(const Table& table, const Value& value) {
  const auto found = std::ranges::find(table, value);
  if (found == table.end()) return std::nullopt;
  return static_cast<uint32_t>(found - table.begin());
}

struct LscData {
  Operand operand;
  int element_bytes = 4;   // in a GRF
  std::string_view shape;  // what follows the size: `x4t`, `.xyz` or `.2x16x8nn`
  uint32_t bits = 0;
};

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

// Adds the shape to the descriptor bits, and gives the GRFs that the data takes.
int ReadVectorShape(LscData& data, Lowering& in) {
  Cursor text(data.shape);
  const int lanes = std::max(in.statement.exec_size, in.kernel.target->intel().native_simd);
  const int component_rows = in.RowsFor(lanes * data.element_bytes);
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
  return transposed ? in.RowsFor(elements * data.element_bytes) : elements * component_rows;
}

struct LscAddress {
  std::string_view model;    // flat, bti, ss, bss or arg
  std::string_view surface;  // between the parentheses
  std::vector<std::string_view> terms;
  Type type = Type::kUD;
};

LscAddress ReadLscAddress(std::string_view word, Lowering& in) {
  const size_t open = word.find('[');
  const size_t close = word.rfind(']');
  LscAddress address;
  if (open != std::string_view::npos && close != std::string_view::npos && open < close) {
    Cursor head(word.substr(0, open));
    address.model = head.TakeName();
    if (head.Take('(') && head.rest().ends_with(')')) address.surface = head.rest().substr(0, head.rest().size() - 1);
    address.type = word.substr(close + 1) == ":a64" ? Type::kUQ : Type::kUD;
    int depth = 0;
    for (Cursor list(word.substr(open + 1, close - open - 1)); !list.done(); list.Take(',')) {
      address.terms.push_back(Trim(list.TakeWhile([&](char c) {
        depth += c == '(' || c == '<' ? 1 : c == ')' || c == '>' ? -1 : 0;
        return c != ',' || depth > 0;
      })));
    }
  }
  if (address.terms.empty()) {
    in.Fail(word, "expected an address, such as flat[V1]:a64");
    address.terms.emplace_back();
  }
  return address;
}

// `0x4*V1-0x10`
Operand ReadAddressTerm(std::string_view term, Type type, Lowering& in) {
  Cursor text(term);
  int scale = 1;
  if (Contains(term, "*")) {
    scale = text.TakeInteger(1, UINT16_MAX).value_or(1);
    text.Take('*');
  }
  const Operand base = ReadRaw(Trim(text.TakeWhile([](char c) { return c != '+' && c != '-'; })), in);
  text.Take('+');
  const std::optional<int> offset = text.done() ? 0 : ParseNumber(text.rest(), INT32_MIN, INT32_MAX);
  if (!offset) return in.Fail(term, "expected SCALE*NAME+OFFSET");
  return AdjustAddresses(base, type, scale, Operand::Immediate(static_cast<uint32_t>(*offset), Type::kD), in);
}

void SetSurface(const LscAddress& address, SendParts& parts, Lowering& in) {
  if (address.model == "flat") return;
  in.MarkInexact();
  const bool indexed = address.model == "bti" || address.model == "arg";
  if (!indexed && address.model != "ss" && address.model != "bss")
    in.Fail(address.model, "expected flat, bti, ss, bss or arg");
  parts.descriptor |= (indexed ? 3U : address.model == "ss" ? 2U : 1U) << 29;
  if (address.model == "arg") return;
  const Operand surface = ReadState(address.surface, in);
  if (!indexed) {
    parts.extended_descriptor = InAddressRegister(Opcode::kMov, surface, Operand(), true, in);
  } else if (surface.is_immediate()) {
    parts.extended_descriptor =
        Operand::Immediate((surface.bits() & 0xFF) << 24 | (parts.second.rows & 0x1F) << 6, Type::kUD);
  } else {
    parts.extended_descriptor = InAddressRegister(Opcode::kShl, surface, Operand::Immediate(24, Type::kUW), true, in);
  }
}

Payload AddressPayload(const LscAddress& address, bool transposed, Lowering& in) {
  const int lane_bytes = SizeOf(address.type);
  if (in.statement.name.ends_with("_strided")) {
    in.MarkInexact();
    const Operand pitch = address.terms.size() > 1 ? ReadRaw(address.terms[1], in) : Operand::Immediate(0, Type::kUD);
    return MakeHeader(HeaderBase::kZero, {{0, ReadRaw(address.terms[0], in)}, {lane_bytes, pitch}}, in);
  }
  std::vector<Operand> coordinates;
  coordinates.reserve(address.terms.size());
  for (const std::string_view term : address.terms) coordinates.push_back(ReadAddressTerm(term, address.type, in));
  if (coordinates.size() > 1) return Concatenate(coordinates, lane_bytes, in);
  const int lanes = transposed ? 1 : std::max(in.statement.exec_size, in.kernel.target->intel().native_simd);
  return PayloadAt(coordinates[0], in.RowsFor(lanes * lane_bytes), in);
}

// `.2x16x8tn`: blocks, width and height, then whether they are transposed and VNNI-packed. Gives the data's GRFs.
int ReadBlock2d(const LscAddress& address, LscData& data, SendParts& parts, Lowering& in) {
  in.MarkInexact();
  Cursor text(data.shape);
  std::vector<int> sizes;
  while (text.Take('.') || text.Take('x')) sizes.push_back(text.TakeInteger(1, 256).value_or(0));
  if (sizes.size() == 2) sizes.insert(sizes.begin(), 1);
  if (sizes.size() != 3 || std::ranges::count(sizes, 0) != 0 || text.rest().size() != 2) {
    in.Fail(data.shape, "expected a block shape, such as d16.2x16x8nn");
    return 0;
  }
  const bool transposed = text.rest()[0] == 't';
  data.bits |= (transposed ? kLscTransposed : 0) | (text.rest()[1] == 't' ? kLscVnni : 0);
  if (address.terms.size() == 6) {
    const auto term = [&](int index) { return ReadRaw(address.terms[index], in); };
    const Operand shape = Operand::Immediate((sizes[0] - 1) << 16 | (sizes[2] - 1) << 8 | (sizes[1] - 1), Type::kUD);
    parts.first = MakeHeader(
        HeaderBase::kZero,
        {{0, term(0)}, {8, term(1)}, {12, term(2)}, {16, term(3)}, {20, term(4)}, {24, term(5)}, {28, shape}}, in);
  } else {
    parts.first = PayloadAt(ReadRaw(Trim(address.terms[0].substr(0, address.terms[0].find('+'))), in), 1, in);
  }
  // Each line of a block is padded to a power of two, and each block to whole GRFs.
  const auto pitch = static_cast<int>(std::bit_ceil(static_cast<unsigned>(sizes[transposed ? 2 : 1])));
  return sizes[0] * in.RowsFor(pitch * sizes[transposed ? 1 : 2] * data.element_bytes);
}

SharedFunction ReadLscUnit(Lowering& in) {
  const SharedFunction unit = ParseSharedFunction(in.statement.suffix(0)).value_or(SharedFunction::kDc0);
  if (!IsLsc(unit)) in.Fail(in.statement.mnemonic, "expected .ugm, .ugml, .slm or .tgm");
  return unit;
}

void LowerLscAccess(std::string_view operation, uint32_t encoding, Lowering& in) {
  const bool stores = operation.starts_with("store");
  const bool atomic = operation.starts_with("atomic");
  in.ExpectOperands(atomic ? 4 : 2);
  LscData data = ReadLscData(in.Word(stores ? 1 : 0), in);
  const LscAddress address = ReadLscAddress(in.Word(stores ? 0 : 1), in);
  SendParts parts{ReadLscUnit(in), encoding};
  int rows = 0;
  if (operation.ends_with("block2d")) {
    rows = ReadBlock2d(address, data, parts, in);
  } else {
    rows = ReadVectorShape(data, in);
    parts.first = AddressPayload(address, data.shape.ends_with('t'), in);
    parts.descriptor |= (address.type == Type::kUQ ? 3U : 2U) << 7;
  }
  if (stores) parts.second = PayloadAt(data.operand, rows, in);
  if (!stores) parts.response = ResponseAt(data.operand, operation == "load_status" ? 1 : rows, in);
  if (atomic)
    parts.second = Concatenate(std::array{ReadRaw(in.Word(2), in), ReadRaw(in.Word(3), in)}, data.element_bytes, in);
  const std::string caching = Concat(in.statement.suffix(1), in.statement.suffix(2));
  if (!caching.empty()) in.MarkInexact();  // its encoding differs between platforms
  parts.descriptor |= data.bits | EncodingOf(stores || atomic ? kStoreCaching : kLoadCaching, caching).value_or(0)
                                      << 17;
  SetSurface(address, parts, in);
  EmitSend(parts, in);
}

void LowerLscFence(Lowering& in) {
  constexpr uint32_t kFence = 0x1F;
  in.MarkInexact();
  const Payload done = {in.Temporary(File::kGrf, Type::kUD, in.grf_bytes()), 1};
  EmitSend(SendParts{ReadLscUnit(in), kFence, done, Payload{in.R0(), 1}}, in);
}

}  // namespace

bool LowerLscMessage(Lowering& in) {
  Cursor name(in.statement.name);
  if (!name.Take("lsc_")) return false;
  const std::optional<uint32_t> encoding = EncodingOf(kLscOperations, name.rest());
  if (encoding) LowerLscAccess(name.rest(), *encoding, in);
  if (name.rest() == "fence") LowerLscFence(in);
  return encoding || name.rest() == "fence";
}

}  // namespace spillway::visa
