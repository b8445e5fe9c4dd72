// Instructions whose sources are floats. They work on doubles, and round once to the type of the result.
#include <algorithm>
#include <cmath>

#include "tools/emulate/machine/execute.h"
#include "tools/emulate/machine/numbers.h"

namespace spillway::tools::emulate {
namespace {

using FloatSources = std::array<FloatLanes, 3>;

Rounding RoundingOf(const Thread& thread) { return static_cast<Rounding>(thread.Get<uint32_t>(kControlAt) >> 4 & 3); }

bool FlushesDenormals(const Thread& thread, Type type) {
  const int bit = type == Type::kDf ? 6 : type == Type::kHf ? 10 : 7;
  return (thread.Get<uint32_t>(kControlAt) >> bit & 1) == 0;
}

void ReadFloats(Thread& thread, const Operand& operand, int lanes, Mask enabled, FloatLanes& values) {
  Lanes bits;
  const Type type = operand.type;
  const int different = operand.stride == 0 ? 1 : lanes;
  ReadLanes(thread, operand, different, operand.stride == 0 ? 1 : enabled, bits);
  if (FlushesDenormals(thread, type)) {
    for (int lane = 0; lane < different; ++lane) bits[lane] = FlushDenormal(bits[lane], type);
  }
  if (type == Type::kF) {
    for (int lane = 0; lane < different; ++lane) values[lane] = std::bit_cast<float>(static_cast<uint32_t>(bits[lane]));
  } else {
    for (int lane = 0; lane < different; ++lane) values[lane] = FloatValue(bits[lane], type);
  }
  if (operand.absolute) {
    for (int lane = 0; lane < different; ++lane) values[lane] = std::fabs(values[lane]);
  }
  if (operand.negate) {
    for (int lane = 0; lane < different; ++lane) values[lane] = -values[lane];
  }
  std::fill(values.begin() + different, values.begin() + lanes, values[0]);
}

// A NaN loses to a number, and -0 is less than +0.
double Extreme(Condition condition, double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  if (a == 0 && b == 0) return Satisfies(condition, std::copysign(1.0, a), std::copysign(1.0, b)) ? a : b;
  return Satisfies(condition, a, b) ? a : b;
}

double FloatFunction(Opcode opcode, double a, double b) {
  switch (opcode) {
    case Opcode::kFrc:
      return a - std::floor(a);
    case Opcode::kRndd:
      return std::floor(a);
    case Opcode::kRnde:
      return std::nearbyint(a);
    case Opcode::kRndu:
      return std::ceil(a);
    case Opcode::kRndz:
      return std::trunc(a);
    case Opcode::kInv:
      return 1 / a;
    case Opcode::kLog:
      return std::log2(a);
    case Opcode::kExp:
      return std::exp2(a);
    case Opcode::kSqrt:
      return std::sqrt(a);
    case Opcode::kRsqrt:
      return 1 / std::sqrt(a);
    case Opcode::kSin:
      return std::sin(a);
    case Opcode::kCos:
      return std::cos(a);
    case Opcode::kTanh:
      return std::tanh(a);
    case Opcode::kSigmoid:
      return 1 / (1 + std::exp2(-a));
    case Opcode::kPow:
      return std::pow(std::fabs(a), b);
    default:
      return a / b;
  }
}

// The first step of an IEEE division or root gives an estimate for `madm` to refine. Where that would need the
// hardware's wider exponents, it takes the early way out, with the final result.
Mask StartMacro(const Instruction& inst, FloatLanes& a, const FloatLanes& b) {
  const double limit = inst.dst.type == Type::kDf ? 0x1p300 : 0x1p30;
  const auto is_moderate = [limit](double value) { return value < limit && value > 1 / limit; };
  Mask early = 0;
  for (int lane = 0; lane < inst.lanes; ++lane) {
    bool refined = false;
    if (inst.opcode == Opcode::kInvm) {
      refined = is_moderate(std::fabs(a[lane])) && is_moderate(std::fabs(b[lane]));
      a[lane] = (refined ? 1 : a[lane]) / b[lane];
    } else {
      refined = is_moderate(a[lane]);
      a[lane] = refined ? 1 / std::sqrt(a[lane]) : std::sqrt(a[lane]);
    }
    early |= Mask{!refined} << lane;
  }
  return early;
}

// Whether a second rounding could go another way than a single one: the double is a tie between two narrower floats.
bool MayBeTie(double value) { return (std::bit_cast<uint64_t>(value) & LowBits(28)) == 0; }

// Writes x * y + z, rounded once.
void MultiplyAdd(Thread& thread, const Instruction& inst, Mask enabled, const FloatLanes& x, const FloatLanes& y,
                 const FloatLanes& z) {
  const int lanes = inst.lanes;
  const bool doubles = inst.dst.type == Type::kDf || inst.src[0].type == Type::kDf;
  bool needs_residues = RoundingOf(thread) != Rounding::kNearest;
  FloatLanes results;
  for (int lane = 0; lane < lanes; ++lane) {
    if (doubles) {
      results[lane] = std::fma(x[lane], y[lane], z[lane]);
      continue;
    }
    const double product = x[lane] * y[lane];  // exact
    const double sum = results[lane] = product + z[lane];
    if (MayBeTie(sum) && (sum - product != z[lane] || sum - z[lane] != product) && std::isfinite(sum))
      needs_residues = true;
  }
  if (!needs_residues) return WriteFloats(thread, inst, enabled, results, nullptr);
  FloatLanes residues;
  for (int lane = 0; lane < lanes; ++lane) residues[lane] = ResidueOf(x[lane], y[lane], z[lane]);
  WriteFloats(thread, inst, enabled, results, &residues);
}

void CompareFloats(Thread& thread, const Instruction& inst, Mask enabled, const FloatLanes& a, const FloatLanes& b) {
  Lanes results;
  Mask holds = 0;
  for (int lane = 0; lane < inst.lanes; ++lane) {
    const bool result = Satisfies(inst.condition, a[lane], b[lane]);
    results[lane] = result ? ~uint64_t{0} : 0;
    holds |= Mask{result} << lane;
  }
  WriteLanes(thread, inst.dst, inst.lanes, enabled, results);
  WriteFlag(thread, inst, enabled, holds);
}

void RoundFloats(const Thread& thread, Type type, int lanes, const FloatLanes& values, const FloatLanes* residues,
                 Lanes& bits) {
  const Rounding rounding = RoundingOf(thread);
  if (!IsFloat(type)) {
    for (int lane = 0; lane < lanes; ++lane) bits[lane] = IntegerBits(values[lane], type);
    return;
  }
  if (type == Type::kF && rounding == Rounding::kNearest && residues == nullptr) {
    for (int lane = 0; lane < lanes; ++lane)
      bits[lane] = std::isnan(values[lane]) ? 0x7FC00000 : std::bit_cast<uint32_t>(static_cast<float>(values[lane]));
  } else {
    for (int lane = 0; lane < lanes; ++lane)
      bits[lane] = FloatBits(values[lane], type, rounding, residues == nullptr ? 0 : (*residues)[lane]);
  }
  if (!FlushesDenormals(thread, type)) return;
  for (int lane = 0; lane < lanes; ++lane) bits[lane] = FlushDenormal(bits[lane], type);
}

}  // namespace

void WriteFloats(Thread& thread, const Instruction& inst, Mask enabled, FloatLanes& values,
                 const FloatLanes* residues) {
  const Type type = inst.dst.type;
  Lanes bits;
  RoundFloats(thread, type, inst.lanes, values, residues, bits);
  if (inst.saturate && IsFloat(type)) {
    for (int lane = 0; lane < inst.lanes; ++lane) {
      const double value = FloatValue(bits[lane], type);
      bits[lane] = FloatBits(value > 0 ? std::min(value, 1.0) : 0, type);
    }
  }
  WriteLanes(thread, inst.dst, inst.lanes, enabled, bits);
  if (inst.writes_accumulator) WriteLanes(thread, ImplicitAccumulator(thread, inst), inst.lanes, enabled, bits);
  if (inst.opcode == Opcode::kMad || FamilyOf(inst.opcode) == Family::kMath) Trace(thread, inst, enabled, bits);
  if (inst.condition == Condition::kNone || inst.condition == Condition::kEarlyOut || inst.opcode == Opcode::kSel ||
      inst.opcode == Opcode::kCsel)
    return;
  Mask holds = 0;
  for (int lane = 0; lane < inst.lanes; ++lane) {
    const double value = IsFloat(type) ? FloatValue(bits[lane], type) : std::trunc(values[lane]);
    holds |= Mask{Satisfies(inst.condition, value, 0.0)} << lane;
  }
  WriteFlag(thread, inst, enabled, holds);
}

void ExecuteFloat(Thread& thread, const Instruction& inst, Mask enabled) {
  FloatSources sources;
  auto& [a, b, c] = sources;
  const int lanes = inst.lanes;
  for (int index = 0; index < inst.source_count; ++index)
    ReadFloats(thread, inst.src[index], lanes, enabled, sources[index]);
  switch (inst.opcode) {
    case Opcode::kMov:
      break;
    case Opcode::kAdd:
      c.fill(1);
      return MultiplyAdd(thread, inst, enabled, a, c, b);
    case Opcode::kMul:
      c.fill(-0.0);
      return MultiplyAdd(thread, inst, enabled, a, b, c);
    case Opcode::kMac:
      ReadFloats(thread, ImplicitAccumulator(thread, inst), lanes, enabled, c);
      return MultiplyAdd(thread, inst, enabled, a, b, c);
    case Opcode::kMad:
    case Opcode::kMadm:
      return MultiplyAdd(thread, inst, enabled, b, c, a);
    case Opcode::kCmp:
      return CompareFloats(thread, inst, enabled, a, b);
    case Opcode::kSel: {
      const Mask first = PredicateLanes(thread, inst);
      for (int lane = 0; lane < lanes; ++lane) {
        const double chosen = HasLane(first, lane) ? a[lane] : b[lane];
        a[lane] = inst.condition == Condition::kNone ? chosen : Extreme(inst.condition, a[lane], b[lane]);
      }
      break;
    }
    case Opcode::kCsel:
      for (int lane = 0; lane < lanes; ++lane) a[lane] = Satisfies(inst.condition, c[lane], 0.0) ? a[lane] : b[lane];
      break;
    case Opcode::kInvm:
    case Opcode::kRsqrtm: {
      const Mask early = StartMacro(inst, a, b);
      if (inst.condition == Condition::kEarlyOut) WriteFlag(thread, inst, enabled, early);
      break;
    }
    default:
      for (int lane = 0; lane < lanes; ++lane)
        a[lane] = FloatFunction(inst.opcode, a[lane], inst.source_count > 1 ? b[lane] : 0);
  }
  WriteFloats(thread, inst, enabled, a, nullptr);
}

}  // namespace spillway::tools::emulate
