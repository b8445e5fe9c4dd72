// Conversions between the hardware's floats and doubles, which hold each of them exactly.
#pragma once

#include <cstdint>

#include "tools/emulate/code/program.h"

namespace spillway::tools::emulate {

// In the order of cr0.
enum class Rounding : uint8_t { kNearest, kUp, kDown, kToZero };

double FloatValue(uint64_t bits, Type type);

// Rounds a number that is `value` plus a trifle with the sign of `residue`. Every NaN gives the same bits.
uint64_t FloatBits(double value, Type type, Rounding rounding = Rounding::kNearest, double residue = 0);

// The bits of a zero of the same sign if those of a denormal are given.
uint64_t FlushDenormal(uint64_t bits, Type type);

// Towards zero, and into the type's range. A NaN gives 0.
uint64_t IntegerBits(double value, Type type);

// What is lost when a * b + c is rounded to a double.
double ResidueOf(double a, double b, double c);

}  // namespace spillway::tools::emulate
