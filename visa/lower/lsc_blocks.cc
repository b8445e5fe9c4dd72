// lsc_load_block2d.ugm (M1_NM, 1) V1:d16.2x16x8nn flat[BASE,WIDTH,HEIGHT,PITCH,X+16,Y]
// lsc_load_block2d.tgm V1:64x2 bti(0x4)[X,Y]
#include <array>
#include <bit>

#include "visa/lower/instructions.h"
#include "visa/lower/lsc_operands.h"
#include "visa/lower/operands.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

constexpr uint32_t kLoadBlock2d = 0x03;
constexpr uint32_t kStoreBlock2d = 0x07;
constexpr uint32_t kLscVnni = 1 << 7;
// Both kinds of header end with the same three dwords.
constexpr int kBlockXByte = 20;
constexpr int kBlockYByte = 24;
constexpr int kBlockShapeByte = 28;

struct Block2d {
  Operand data;
  int rows = 0;
  uint32_t bits = 0;  // of the descriptor
  Payload header;
};

HeaderField CoordinateField(int byte, std::string_view term, Lowering& in) {
  const auto [base, offset] = ReadOffsetTerm(term, in);
  return {byte, base, offset};
}

HeaderField ShapeField(int blocks, int width, int height) {
  return {kBlockShapeByte, Operand::Immediate((blocks - 1) << 16 | (height - 1) << 8 | (width - 1), Type::kUD)};
}

// The six terms of a header, or a header that the program has built: `V1` or `V1 + (16,0)`.
Payload UntypedBlockHeader(const LscAddress& address, const HeaderField& shape, Lowering& in) {
  const std::vector<std::string_view>& terms = address.terms;
  if (terms.size() == 1) return PayloadAt(ReadRaw(Trim(terms[0].substr(0, terms[0].find('+'))), in), 1, in);
  if (terms.size() != 6) {
    in.Fail(terms[0], "expected [HEADER] or [BASE,WIDTH,HEIGHT,PITCH,X,Y]");
    return {};
  }
  const auto term = [&](int index) { return ReadRaw(terms[index], in); };
  return MakeHeader(HeaderBase::kZero,
                    {{0, term(0)},
                     {8, term(1)},
                     {12, term(2)},
                     {16, term(3)},
                     CoordinateField(kBlockXByte, terms[4], in),
                     CoordinateField(kBlockYByte, terms[5], in),
                     shape},
                    in);
}

// `.2x16x8tn`: blocks, width and height, then whether they are transposed and VNNI-packed.
Block2d ReadUntypedBlock(std::string_view word, const LscAddress& address, Lowering& in) {
  const LscData data = ReadLscData(word, in);
  Cursor text(data.shape);
  std::vector<int> sizes;
  while (text.Take('.') || text.Take('x')) sizes.push_back(text.TakeInteger(1, 256).value_or(0));
  if (sizes.size() == 2) sizes.insert(sizes.begin(), 1);
  if (sizes.size() != 3 || std::ranges::count(sizes, 0) != 0 || text.rest().size() != 2) {
    return {in.Fail(data.shape, "expected a block shape, such as d16.2x16x8nn")};
  }
  const bool transposed = text.rest()[0] == 't';
  // Each line of a block is padded to a power of two, and each block to whole GRFs.
  const auto pitch = static_cast<int>(std::bit_ceil(static_cast<unsigned>(sizes[transposed ? 2 : 1])));
  return {data.operand, sizes[0] * in.RowsFor(pitch * sizes[transposed ? 1 : 2] * data.element_bytes),
          data.bits | (transposed ? kLscTransposed : 0) | (text.rest()[1] == 't' ? kLscVnni : 0),
          UntypedBlockHeader(address, ShapeField(sizes[0], sizes[1], sizes[2]), in)};
}

// `:64x2`: the width in bytes, and the height.
Block2d ReadTypedBlock(std::string_view word, const LscAddress& address, Lowering& in) {
  Cursor text(word);
  const Operand data = ReadRaw(text.TakeWhile([](char c) { return c != ':'; }), in);
  const int width = text.Take(':') ? text.TakeInteger(1, 64).value_or(0) : 0;
  const int height = text.Take('x') ? text.TakeInteger(1, 64).value_or(0) : 0;
  if (width == 0 || height == 0 || !text.done())
    return {in.Fail(word, "expected NAME:WIDTHxHEIGHT, each from 1 to 64")};
  if (address.terms.size() != 2) return {in.Fail(address.terms[0], "expected the coordinates [X,Y]")};
  return {data, ImageBlockRows(width, height, in), 0,
          MakeHeader(HeaderBase::kZero,
                     {CoordinateField(kBlockXByte, address.terms[0], in),
                      CoordinateField(kBlockYByte, address.terms[1], in), ShapeField(1, width, height)},
                     in)};
}

void LowerBlock2d(Lowering& in) {
  in.ExpectOperands(2);
  const bool stores = in.statement.name == "lsc_store_block2d";
  const SharedFunction unit = ReadLscUnit(in);
  const LscAddress address = ReadLscAddress(in.Word(stores ? 0 : 1), in);
  const std::string_view data = in.Word(stores ? 1 : 0);
  const bool typed = unit == SharedFunction::kTgm && !Contains(data, ":d");
  const Block2d block = typed ? ReadTypedBlock(data, address, in) : ReadUntypedBlock(data, address, in);
  SendParts parts{unit, (stores ? kStoreBlock2d : kLoadBlock2d) | block.bits};
  parts.first = block.header;
  if (stores) parts.second = PayloadAt(block.data, block.rows, in);
  if (!stores) parts.response = ResponseAt(block.data, block.rows, in);
  EmitLscSend(parts, address, stores, in);
}

constexpr auto kBlockRules = std::to_array<Rule>({
    {"lsc_load_block2d", LowerBlock2d},
    {"lsc_store_block2d", LowerBlock2d},
});

}  // namespace

bool LowerLscBlock(Lowering& in) { return ApplyInexactRule(kBlockRules, in); }

}  // namespace spillway::visa
