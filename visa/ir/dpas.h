// The precisions of a dpas, and the sizes that they give its sources.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace spillway::visa {

// A dump does not state them, so they may be unknown.
enum class Precision : uint8_t { kUnknown, kU1, kS1, kU2, kS2, kU4, kS4, kU8, kS8, kBf, kHf, kTf32, kBf8, kHf8, kE2m1 };

struct PrecisionInfo {
  std::string_view name;  // as in vISA
  int bits;
  bool is_integer;
};

const PrecisionInfo& InfoOf(Precision precision);

struct Precisions {
  Precision src1 = Precision::kUnknown;
  Precision src2 = Precision::kUnknown;

  bool known() const { return src1 != Precision::kUnknown; }
  // The bytes that one channel takes from each source for one step of the systolic depth: 4 unless it is the narrower.
  int Src1Bytes() const;
  int Src2Bytes() const;
  // Whether a bdpas has a second group of each scale.
  bool MayHaveTwoScales() const { return !known() || src1 == Precision::kE2m1; }
  friend constexpr bool operator==(Precisions, Precisions) = default;
};

// From and to `SRC1.SRC2`, such as `s4.s8`.
std::optional<Precisions> ParsePrecisions(std::string_view text);
std::string NameOf(Precisions precisions);

}  // namespace spillway::visa
