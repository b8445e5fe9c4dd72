// The vocabulary of the IR: element types, register files, opcodes and conditions, with their spellings.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace spillway::visa {

// kV, kUV and kVF are packed vector immediates.
enum class Type : uint8_t { kNone, kUB, kB, kUW, kW, kUD, kD, kUQ, kQ, kHF, kBF, kF, kDF, kV, kUV, kVF };

constexpr int SizeOf(Type type) {
  constexpr std::array<uint8_t, 16> kSizes = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 2, 2, 4};
  return kSizes[static_cast<int>(type)];
}
constexpr bool IsInteger(Type type) { return type >= Type::kUB && type <= Type::kQ; }
constexpr bool IsSigned(Type type) {
  return type == Type::kB || type == Type::kW || type == Type::kD || type == Type::kQ;
}

// The three files that the allocator fills come first.
enum class File : uint8_t { kGrf, kFlag, kAddress, kAccumulator, kSpecial };
inline constexpr int kAllocatedFiles = 3;

// Architecture registers that are physical before allocation, other than the accumulator.
enum class Special : uint8_t { kCr0, kSr0, kCe0, kIp, kN0, kTm0, kDbg0, kTdr0, kMsg0, kS0 };

enum class Condition : uint8_t { kNone, kZ, kEq, kNz, kNe, kGt, kGe, kLt, kLe, kOv, kUn };

// How a predicate combines flag bits. kAny and kAll look at groups of `Instruction::predicate_group` channels.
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
  kRta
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
  kRsqrtm
};

// clang-format off
enum class Opcode : uint8_t {
  kMov, kSel, kCsel, kSmov, kMovi, kNot, kAnd, kOr, kXor, kShr, kShl, kAsr, kRol, kRor, kCmp, kCmpn,
  kAdd, kAdd3, kAddc, kSubb, kAvg, kMul, kMulh, kMac, kMach, kMacl, kMad, kMadm, kMadw, kLrp, kDp4a,
  kFrc, kRndu, kRndd, kRnde, kRndz, kLzd, kFbh, kFbl, kCbit, kBfrev, kBfe, kBfi1, kBfi2, kBfn, kSrnd, kFcvt,
  kMath, kDpas, kDpasw,
  kSend, kSends, kSendc, kSendsc, kWait, kNop, kSyncNop,
  kJoin, kEndif,
  kJmpi, kGoto, kIf, kElse, kWhile, kBreak, kCont, kCall, kReturn, kStackCall, kStackReturn,
  kPseudoKill, kLifetimeEnd, kUse, kFlagSpill, kSpill, kFill,
};
// clang-format on

constexpr bool IsArithmetic(Opcode op) { return op <= Opcode::kDpasw; }
constexpr bool IsDpas(Opcode op) { return op == Opcode::kDpas || op == Opcode::kDpasw; }
constexpr bool IsSend(Opcode op) { return op >= Opcode::kSend && op <= Opcode::kSendsc; }
constexpr bool IsSplitSend(Opcode op) { return op == Opcode::kSends || op == Opcode::kSendsc; }
// Wakes the channels that wait at its block, and so comes first in it.
constexpr bool IsJoin(Opcode op) { return op == Opcode::kJoin || op == Opcode::kEndif; }
// Transfers control, and so comes last in its block.
constexpr bool IsBranch(Opcode op) { return op >= Opcode::kJmpi && op <= Opcode::kStackReturn; }
// A branch that each channel takes or not by itself.
constexpr bool IsSimdBranch(Opcode op) { return op >= Opcode::kGoto && op <= Opcode::kCont; }
constexpr bool IsIntrinsic(Opcode op) { return op >= Opcode::kPseudoKill; }

struct OpcodeInfo {
  std::string_view name;
  bool has_dst;
  int min_sources;
  int max_sources;
};

const OpcodeInfo& InfoOf(Opcode opcode);

std::string_view NameOf(Type type);
std::string_view NameOf(File file);
std::string_view NameOf(Special special);
std::string_view NameOf(Condition condition);
std::string_view NameOf(SharedFunction function);
std::string_view NameOf(MathFunction function);

std::optional<Opcode> ParseOpcode(std::string_view name);
std::optional<Type> ParseType(std::string_view name);
std::optional<Special> ParseSpecial(std::string_view name);
std::optional<Condition> ParseCondition(std::string_view name);
std::optional<SharedFunction> ParseSharedFunction(std::string_view name);
std::optional<MathFunction> ParseMathFunction(std::string_view name);

}  // namespace spillway::visa
