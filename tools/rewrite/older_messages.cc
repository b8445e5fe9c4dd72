#include <algorithm>
#include <array>

#include "tools/rewrite/messages.h"
#include "visa/ir/message.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::rewrite {
namespace {

using host::Effect;
using host::Memory;

// No message of these is narrower.
constexpr int kLeastChannels = 8;

// A letter for each operand: `.` for one that names no general variable, `s` for a scalar, `4` or `8` for addresses of
// so many bytes, `v` for a vector of its own type, `d` for the data, and `*` for any number of vectors.
struct Layout {
  std::string_view name;
  std::string_view operands;
  Memory memory;
};

constexpr auto kLayouts = std::to_array<Layout>({
    {"gather4_scaled", ".s4d", Memory::kLoad},    {"scatter4_scaled", ".s4d", Memory::kStore},
    {"gather_scaled", ".s4d", Memory::kLoad},     {"scatter_scaled", ".s4d", Memory::kStore},
    {"svm_gather", "8d", Memory::kLoad},          {"svm_scatter", "8d", Memory::kStore},
    {"svm_gather4scaled", "s8d", Memory::kLoad},  {"svm_scatter4scaled", "s8d", Memory::kStore},
    {"svm_block_ld", ".sd", Memory::kLoad},       {"svm_block_st", ".sd", Memory::kStore},
    {"oword_ld", "..sd", Memory::kLoad},          {"oword_ld_unaligned", "..sd", Memory::kLoad},
    {"oword_st", "..sd", Memory::kStore},         {"dword_atomic", ".4vvd", Memory::kUpdate},
    {"svm_atomic", "8dvv", Memory::kUpdate},      {"gather4_typed", ".vvvvd", Memory::kLoad},
    {"scatter4_typed", ".vvvvd", Memory::kStore}, {"sample_3d", "s..d*", Memory::kLoad},
    {"sample_l", "s..d*", Memory::kLoad},         {"sample_lz", "s..d*", Memory::kLoad},
    {"load_3d", "s.d*", Memory::kLoad},           {"load_lz", "s.d*", Memory::kLoad},
});

bool IsSampler(const Layout& layout) { return layout.operands.ends_with('*'); }

// svm_gather.4.2 has two blocks of four bytes. Blocks of one byte share a lane.
Payload ScatteredData(const Describer& in) {
  const int block_bytes = visa::ParseNumber(in.parsed().suffix(0), 1, 8).value_or(0);
  const int blocks = visa::ParseNumber(in.parsed().suffix(1), 1, 8).value_or(0);
  return block_bytes == 1 ? in.Vectors(1, std::max(4, blocks), kLeastChannels)
                          : in.Vectors(blocks, block_bytes, kLeastChannels);
}

// It has no bytes if its size is not known.
Payload DataOf(const Describer& in, const Layout& layout, std::string_view word) {
  const visa::Statement& parsed = in.parsed();
  if (layout.operands.ends_with("sd")) {
    const std::vector<std::string_view> count = Split(in.Word(0), "()");
    return {count.empty() ? 0 : visa::kOwordBytes * visa::ParseNumber(count[0], 1, 16).value_or(0)};
  }
  if (layout.operands == "8d") return ScatteredData(in);
  if (layout.memory == Memory::kUpdate) return in.Vectors(1, parsed.HasSuffix("64") ? 8 : 4, kLeastChannels);
  if (!IsSampler(layout) && !Contains(layout.name, "4")) return in.Vectors(1, 4, kLeastChannels);
  const std::string_view channels = parsed.suffixes.size() == 1 ? parsed.suffix(0) : "";
  const int lane_bytes = IsSampler(layout) && SizeOf(in.NamedBy(word).type) == 2 ? 2 : 4;
  return in.Vectors(Count(channels), lane_bytes, kLeastChannels);
}

}  // namespace

bool DescribeOlderMessage(Describer& in) {
  const auto* const layout = std::ranges::find(kLayouts, in.parsed().name, &Layout::name);
  if (layout == kLayouts.end()) return false;
  const int operands = Count(in.parsed().operands);
  if (!IsSampler(*layout) && operands != Count(layout->operands)) return false;
  // IGC builds a header, and gathers the vectors in one payload.
  int temporary_bytes = in.program().grf_bytes();
  for (int index = 0; index < operands; ++index) {
    const std::string_view word = in.Word(index);
    const char role = layout->operands[std::min(index, Count(layout->operands) - 1)];
    if (role == 's') in.AddScalar(word);
    if (role == '4' || role == '8') in.AddPayload(word, in.Vectors(1, role - '0', kLeastChannels), Effect::kRead);
    if (role == 'd')
      in.AddPayload(word, DataOf(in, *layout, word),
                    layout->memory == Memory::kStore ? Effect::kRead : in.ResultEffect());
    if (role != 'v' && role != '*') continue;
    const Payload vector = in.Vectors(1, SizeOf(in.NamedBy(word).type), kLeastChannels);
    if (in.AddPayload(word, vector, Effect::kRead) != nullptr) temporary_bytes += vector.bytes;
  }
  const bool is_local = std::ranges::count(in.parsed().operands, "%slm") != 0;
  FinishMessage(in,
                IsSampler(*layout) ? visa::SharedFunction::kSmpl
                : is_local         ? visa::SharedFunction::kSlm
                                   : visa::SharedFunction::kDc1,
                layout->memory, temporary_bytes / in.program().grf_bytes());
  return true;
}

}  // namespace spillway::rewrite
