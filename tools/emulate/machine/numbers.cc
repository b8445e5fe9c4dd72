#include "tools/emulate/machine/numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace spillway::tools::emulate {
namespace {

int FractionBits(Type type) { return type == Type::kHf ? 10 : type == Type::kBf ? 7 : type == Type::kDf ? 52 : 23; }

double HalfValue(uint64_t bits) {
  const uint64_t magnitude = bits & 0x7FFF;
  double value = std::bit_cast<double>((magnitude << 42) + (uint64_t{1023 - 15} << 52));
  if (magnitude < 0x400) value = static_cast<double>(magnitude) * 0x1p-24;
  if (magnitude == 0x7C00) value = std::numeric_limits<double>::infinity();
  if (magnitude > 0x7C00) value = std::numeric_limits<double>::quiet_NaN();
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) | (bits & 0x8000) << 48);
}

// Rounds the magnitude of a finite double to a narrower format. `away` and `rounding` say in which direction.
uint64_t NarrowMagnitude(uint64_t magnitude, Type type, Rounding rounding, bool away) {
  const int fraction_bits = FractionBits(type);
  const int exponent_bits = BitsOf(type) - 1 - fraction_bits;
  const int exponent = static_cast<int>(magnitude >> 52) - 1023 + (1 << (exponent_bits - 1)) - 1;
  const uint64_t significand = (magnitude & LowBits(52)) | (magnitude >> 52 != 0 ? uint64_t{1} << 52 : 0);
  const int dropped = std::min(52 - fraction_bits + std::max(1 - exponent, 0), 60);
  const uint64_t rest = significand & LowBits(dropped);
  const uint64_t half = uint64_t{1} << (dropped - 1);
  uint64_t bits = (static_cast<uint64_t>(std::max(exponent - 1, 0)) << fraction_bits) + (significand >> dropped);
  const bool nearest = rounding == Rounding::kNearest;
  bits += nearest ? rest + (bits & 1) > half : away && rest != 0;
  const uint64_t infinity = LowBits(exponent_bits) << fraction_bits;
  return std::min(bits, nearest || away ? infinity : infinity - 1);
}

}  // namespace

double FloatValue(uint64_t bits, Type type) {
  if (type == Type::kDf) return std::bit_cast<double>(bits);
  if (type == Type::kHf) return HalfValue(bits);
  if (type == Type::kTf32) bits &= ~LowBits(13);
  return std::bit_cast<float>(static_cast<uint32_t>(type == Type::kBf ? bits << 16 : bits));
}

uint64_t FloatBits(double value, Type type, Rounding rounding, double residue) {
  const int width = BitsOf(type);
  if (std::isnan(value)) return LowBits(width - 1) & ~LowBits(FractionBits(type) - 1);
  const bool negative = std::signbit(value);
  const uint64_t sign = uint64_t{negative} << (width - 1);
  if (std::isinf(value)) return sign | (LowBits(width - 1) & ~LowBits(FractionBits(type)));
  const bool away = rounding == (negative ? Rounding::kDown : Rounding::kUp);
  const bool inexact = value != 0 && (residue < 0 || residue > 0);
  const bool is_larger = (residue < 0) == negative;  // the true magnitude
  uint64_t magnitude = std::bit_cast<uint64_t>(value) & LowBits(63);
  if (type == Type::kDf) {
    if (inexact && rounding != Rounding::kNearest && away == is_larger) magnitude += away ? 1 : ~uint64_t{0};
    return sign | magnitude;
  }
  // Rounding to odd first makes the second rounding right.
  if (inexact) magnitude = (magnitude - (is_larger ? 0 : 1)) | 1;
  return sign | NarrowMagnitude(magnitude, type, rounding, away);
}

uint64_t FlushDenormal(uint64_t bits, Type type) {
  const uint64_t magnitude = LowBits(BitsOf(type) - 1);
  return (bits & magnitude) >> FractionBits(type) == 0 ? bits & ~magnitude : bits;
}

uint64_t IntegerBits(double value, Type type) {
  if (std::isnan(value)) return 0;
  const int bits = BitsOf(type) - (IsSigned(type) ? 1 : 0);
  const double limit = 2 * static_cast<double>(uint64_t{1} << (bits - 1));
  if (value >= limit) return LowBits(bits);
  if (!IsSigned(type)) return value <= 0 ? 0 : static_cast<uint64_t>(value);
  return value <= -limit ? ~LowBits(bits) : static_cast<uint64_t>(static_cast<int64_t>(value));
}

double ResidueOf(double a, double b, double c) {
  // Knuth's two-sum of the rounded product and c, and the product's own error.
  const double product = std::fma(a, b, 0.0);
  const double sum = product + c;
  const double part = sum - product;
  const double sum_error = (product - (sum - part)) + (c - part);
  return ((sum - std::fma(a, b, c)) + sum_error) + std::fma(a, b, -product);
}

}  // namespace spillway::tools::emulate
