// The vocabulary of the IR: element types, register files and conditions, with their spellings.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "visa/ir/opcodes.h"
#include "visa/target/intel_files.h"

namespace spillway::visa {

// kV, kUV and kVF are packed vector immediates. An element of kE2M1 is a byte with two values.
// clang-format off
enum class Type : uint8_t {
  kNone, kUB, kB, kUW, kW, kUD, kD, kUQ, kQ, kHF, kBF, kF, kDF, kV, kUV, kVF, kTF32, kHF8, kBF8, kE2M1,
};
// clang-format on

inline constexpr int kFlagRegisterBytes = 4;
inline constexpr int kAddressBytes = 2;  // of one address in `a0`

constexpr int SizeOf(Type type) {
  constexpr std::array<uint8_t, 20> kSizes = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 2, 2, 4, 4, 1, 1, 1};
  return kSizes[static_cast<int>(type)];
}
template <Type... kTypes>
constexpr bool IsOneOf(Type type) {
  return (((1U << static_cast<int>(kTypes)) | ...) >> static_cast<int>(type) & 1) != 0;
}
constexpr bool IsInteger(Type type) {
  return IsOneOf<Type::kUB, Type::kB, Type::kUW, Type::kW, Type::kUD, Type::kD, Type::kUQ, Type::kQ>(type);
}
constexpr bool IsVector(Type type) { return IsOneOf<Type::kV, Type::kUV, Type::kVF>(type); }
constexpr bool IsFloat(Type type) {
  return IsOneOf<Type::kHF, Type::kBF, Type::kF, Type::kDF, Type::kVF, Type::kTF32, Type::kHF8, Type::kBF8,
                 Type::kE2M1>(type);
}
// As the second source of an instruction on two GRFs, both stay in the read port.
constexpr bool IsKeptWhole(Type type) { return type == Type::kF || type == Type::kDF; }
constexpr bool IsSigned(Type type) {
  return type == Type::kB || type == Type::kW || type == Type::kD || type == Type::kQ;
}

// Architecture registers that are physical before allocation, other than the accumulator.
enum class Special : uint8_t { kCr0, kSr0, kCe0, kIp, kN0, kTm0, kDbg0, kTdr0, kMsg0, kS0 };

// The options of an instruction that mean nothing to allocation, except that the instruction has to stay.
enum class Hint : uint8_t { kSwitch, kBreakPoint, kSerialize, kNoPreempt, kFwd };
inline constexpr std::array kHints = {Hint::kSwitch, Hint::kBreakPoint, Hint::kSerialize, Hint::kNoPreempt, Hint::kFwd};

enum class Condition : uint8_t { kNone, kZ, kEq, kNz, kNe, kGt, kGe, kLt, kLe, kOv, kUn };

// How a predicate combines flag bits. kAny and kAll look at groups of `Instruction::predicate_group` channels. A
// group of 0, spelled `.any` or `.all`, is all the channels of the instruction.
enum class Predicate : uint8_t { kNone, kPerChannel, kAny, kAll };

enum class SharedFunction : uint8_t {
  kDc0,
  kDc1,
  kDc2,
  kDcro,
  kUgm,
  kUgml,
  kSlm,
  kTgm,
  kSmpl,
  kGtwy,
  kTs,
  kRc,
  kBtd,
  kRta,
  kVme,
  kCre
};

enum class MathFunction : uint8_t {
  kInv,
  kLog,
  kExp,
  kSqrt,
  kRsq,
  kSin,
  kCos,
  kFdiv,
  kPow,
  kQuot,
  kRem,
  kInvm,
  kRsqrtm,
  kTanh,
  kSigm
};

// The units of the load/store cache, which share one descriptor layout.
constexpr bool IsLsc(SharedFunction unit) {
  return unit == SharedFunction::kUgm || unit == SharedFunction::kUgml || unit == SharedFunction::kSlm ||
         unit == SharedFunction::kTgm;
}

constexpr bool TakesTwoSources(MathFunction function) {
  return function == MathFunction::kFdiv || function == MathFunction::kPow || function == MathFunction::kQuot ||
         function == MathFunction::kRem || function == MathFunction::kInvm;
}
// A step of an exact division or root. Its condition modifier says that the later steps can be skipped.
constexpr bool IsMacroStep(MathFunction function) {
  return function == MathFunction::kInvm || function == MathFunction::kRsqrtm;
}

std::string_view NameOf(Type type);
std::string_view NameOf(File file);
std::string_view NameOf(Special special);
std::string_view NameOf(Hint hint);
std::string_view NameOf(Condition condition);
std::string_view NameOf(SharedFunction function);
std::string_view NameOf(MathFunction function);

std::optional<Opcode> ParseOpcode(std::string_view name);
std::optional<Type> ParseType(std::string_view name);
std::optional<Special> ParseSpecial(std::string_view name);
std::optional<Hint> ParseHint(std::string_view name);
std::optional<Condition> ParseCondition(std::string_view name);
std::optional<SharedFunction> ParseSharedFunction(std::string_view name);
std::optional<MathFunction> ParseMathFunction(std::string_view name);

}  // namespace spillway::visa
