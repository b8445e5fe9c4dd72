#include "visa/ir/dpas.h"

#include <algorithm>
#include <vector>

#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

// clang-format off
constexpr auto kPrecisionTable = std::to_array<PrecisionInfo>({
    {"", 32, false},
    {"u1", 1, true}, {"s1", 1, true}, {"u2", 2, true}, {"s2", 2, true},
    {"u4", 4, true}, {"s4", 4, true}, {"u8", 8, true}, {"s8", 8, true},
    {"bf", 16, false}, {"hf", 16, false}, {"tf32", 32, false}, {"bf8", 8, false}, {"hf8", 8, false}, {"e2m1", 4, false},
});
// clang-format on

std::optional<Precision> PrecisionNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kPrecisionTable, name, &PrecisionInfo::name);
  if (found == kPrecisionTable.end()) return std::nullopt;
  return static_cast<Precision>(found - kPrecisionTable.begin());
}

// A step multiplies a dword of the wider source, or eight elements if that is fewer, by as many of the other.
int BytesInStep(Precision own, Precision other) {
  constexpr int kMostElements = 8;
  const int elements = std::min(kMostElements, 32 / std::max(InfoOf(own).bits, InfoOf(other).bits));
  return std::max(1, elements * InfoOf(own).bits / 8);
}

}  // namespace

const PrecisionInfo& InfoOf(Precision precision) { return kPrecisionTable[static_cast<size_t>(precision)]; }

int Precisions::Src1Bytes() const { return BytesInStep(src1, src2); }
int Precisions::Src2Bytes() const { return BytesInStep(src2, src1); }

std::optional<Precisions> ParsePrecisions(std::string_view text) {
  const std::vector<std::string_view> names = Split(text, ".");
  if (names.size() != 2) return std::nullopt;
  const std::optional<Precision> src1 = PrecisionNamed(names[0]);
  const std::optional<Precision> src2 = PrecisionNamed(names[1]);
  return src1 && src2 ? std::optional(Precisions{*src1, *src2}) : std::nullopt;
}

std::string NameOf(Precisions precisions) {
  return Concat(InfoOf(precisions.src1).name, ".", InfoOf(precisions.src2).name);
}

}  // namespace spillway::visa
