// As with the data ports, the descriptors say only what bears on registers.
#include <algorithm>
#include <array>
#include <bit>

#include "visa/lower/instructions.h"
#include "visa/lower/operands.h"
#include "visa/lower/send_builder.h"
#include "visa/lower/states.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

constexpr int kChannelMaskByte = 8;
constexpr int kSamplerStateByte = 12;

std::vector<Operand> ReadVectors(int first_word, int last_word, Lowering& in) {
  std::vector<Operand> vectors;
  for (int word = first_word; word < last_word; ++word) vectors.push_back(ReadRaw(in.Word(word), in));
  return vectors;
}

int SamplerLaneBytes(const Operand& operand) { return SizeOf(operand.type) == 2 ? 2 : 4; }

void EmitSamplerMessage(const Operand& offsets, int surface_word, int result_word, std::span<const Operand> parameters,
                        int components, Lowering& in) {
  const Operand result = ReadRaw(in.Word(result_word), in);
  const int parameter_bytes = parameters.empty() ? 4 : SamplerLaneBytes(parameters[0]);
  const uint32_t halves = (SamplerLaneBytes(result) == 2 ? 1U << 30 : 0) | (parameter_bytes == 2 ? 1U << 29 : 0);
  SendParts parts{SharedFunction::kSmpl, kHasHeader | halves};
  parts.surface = ReadState(in.Word(surface_word), in);
  parts.second = Concatenate(parameters, parameter_bytes, in);
  // A sampler that is not known goes in the header.
  const Operand sampler = surface_word == 2 ? ReadState(in.Word(1), in) : Operand();
  parts.first = sampler.is_storage()
                    ? MakeHeader(HeaderBase::kR0, {{kChannelMaskByte, offsets}, {kSamplerStateByte, sampler}}, in)
                    : MakeHeader(HeaderBase::kR0, {{kChannelMaskByte, offsets}}, in);
  const int status_rows = in.statement.HasSuffix("pixel_null_mask") ? 1 : 0;
  parts.response = ResponseAt(result, VectorRows(SamplerLaneBytes(result), components, in) + status_rows, in);
  EmitSend(parts, in);
}

// sample_l.RGBA (M1, 16) offsets sampler surface result paired parameters...
// A load has no sampler, and sample4 gives four texels of its one channel. The paired resource is for graphics, so a
// kernel has null there. Text from before 2024 has no such operand.
void LowerSample(Lowering& in) {
  const Statement& statement = in.statement;
  const int surface_word = statement.name.starts_with("load") ? 1 : 2;
  const std::string_view letters = statement.suffixes.empty() ? "" : statement.suffixes.back();
  const int channels = std::popcount(ReadChannelMask(letters, in));
  for (int i = 0; i + 1 < Count(statement.suffixes); ++i) {
    if (statement.suffix(i) != "divS" && statement.suffix(i) != "pixel_null_mask" && statement.suffix(i) != "cps")
      in.Fail(statement.suffix(i), "expected divS, pixel_null_mask or cps before the channels");
  }
  const Operand offsets = ReadSource(in.Word(0), in);
  std::vector<Operand> parameters = ReadVectors(surface_word + 2, Count(statement.operands), in);
  if (!parameters.empty() && parameters[0].kind == OperandKind::kNull) parameters.erase(parameters.begin());
  EmitSamplerMessage(offsets, surface_word, surface_word + 1, parameters,
                     statement.name.starts_with("sample4") ? 4 : channels, in);
}

// resinfo.RGBA (M1, 16) surface level result; sampleinfo has no level.
void LowerSurfaceInfo(Lowering& in) {
  const int last = in.statement.name == "resinfo" ? 2 : 1;
  in.ExpectOperands(last + 1);
  const int channels = in.statement.suffixes.empty() ? 4 : std::popcount(ReadChannelMask(in.statement.suffix(0), in));
  EmitSamplerMessage(Operand::Immediate(0, Type::kUD), 0, last, ReadVectors(1, last, in), channels, in);
}

// gather4_typed.RGBA (M1, 8) surface u v r level data
// typed_atomic.add (M1, 8) surface u v r level src0 src1 result
void LowerTyped(Lowering& in) {
  constexpr int kDataWord = 5;
  const bool atomic = in.statement.name == "typed_atomic";
  const bool writes = in.statement.name == "scatter4_typed";
  in.ExpectOperands(atomic ? 8 : 6);
  const uint32_t channels = atomic ? 1 : ReadChannelMask(in.statement.suffix(0), in);
  SendParts parts{SharedFunction::kDc1, (atomic ? 0x6U : writes ? 0xDU : 0x5U) << 14 | (~channels & 0xF) << 8};
  parts.surface = ReadState(in.Word(0), in);
  parts.first = Concatenate(ReadVectors(1, kDataWord, in), 4, in);
  const Operand data = ReadRaw(in.Word(atomic ? 7 : kDataWord), in);
  const int rows = VectorRows(4, std::popcount(channels), in);
  if (atomic) parts.second = Concatenate(ReadVectors(kDataWord, kDataWord + 2, in), 4, in);
  if (writes) parts.second = PayloadAt(data, rows, in);
  if (!writes) parts.response = ResponseAt(data, rows, in);
  EmitSend(parts, in);
}

// media_ld.nomod (32,4) surface plane x y data: a block of bytes, each line padded to a power of two.
void LowerMediaBlock(Lowering& in) {
  in.ExpectOperands(6);
  const std::vector<std::string_view> sizes = Split(in.Word(0), "(,)");
  const int width = sizes.size() == 2 ? ParseNumber(sizes[0], 1, 64).value_or(0) : 0;
  const int height = sizes.size() == 2 ? ParseNumber(sizes[1], 1, 64).value_or(0) : 0;
  if (width == 0 || height == 0) {
    in.Fail(in.Word(0), "expected (WIDTH,HEIGHT), each from 1 to 64");
    return;
  }
  const bool writes = in.statement.name == "media_st";
  SendParts parts{SharedFunction::kDc1, (writes ? 0xAU : 0x4U) << 14 | kHasHeader};
  parts.surface = ReadState(in.Word(1), in);
  const Operand shape = Operand::Immediate((height - 1) << 16 | (width - 1), Type::kUD);
  parts.first =
      MakeHeader(HeaderBase::kR0, {{0, ReadSource(in.Word(3), in)}, {4, ReadSource(in.Word(4), in)}, {8, shape}}, in);
  const int rows = ImageBlockRows(width, height, in);
  const Operand data = ReadRaw(in.Word(5), in);
  if (writes) parts.second = PayloadAt(data, rows, in);
  if (!writes) parts.response = ResponseAt(data, rows, in);
  EmitSend(parts, in);
}

constexpr auto kImageRules = std::to_array<Rule>({
    {"sample_3d", LowerSample},    {"sample_b", LowerSample},      {"sample_l", LowerSample},
    {"sample_c", LowerSample},     {"sample_d", LowerSample},      {"sample_lz", LowerSample},
    {"sample_b_c", LowerSample},   {"sample_l_c", LowerSample},    {"sample_d_c", LowerSample},
    {"sample_c_lz", LowerSample},  {"sample4", LowerSample},       {"sample4_c", LowerSample},
    {"load_3d", LowerSample},      {"load_lz", LowerSample},       {"load_mcs", LowerSample},
    {"load_2dms_w", LowerSample},  {"resinfo", LowerSurfaceInfo},  {"sampleinfo", LowerSurfaceInfo},
    {"gather4_typed", LowerTyped}, {"scatter4_typed", LowerTyped}, {"typed_atomic", LowerTyped},
    {"load_l", LowerSample},       {"media_ld", LowerMediaBlock},  {"media_st", LowerMediaBlock},
});

}  // namespace

bool LowerImageMessage(Lowering& in) { return ApplyInexactRule(kImageRules, in); }

}  // namespace spillway::visa
