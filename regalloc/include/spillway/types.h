// The vocabulary that kernels and results share. The names follow Intel's instruction set.
// A later release may add values at the end of any enum, and never renumbers one.
#pragma once

#include <cstdint>

namespace spillway {

namespace api {
struct Access;  // the library's key to the classes of these headers
}

// kV, kUV and kVF are packed vector immediates. An element of kE2M1 is a byte with two values.
// clang-format off
enum class Type : uint8_t {
  kNone, kUB, kB, kUW, kW, kUD, kD, kUQ, kQ, kHF, kBF, kF, kDF, kV, kUV, kVF, kTF32, kHF8, kBF8, kE2M1,
};
// clang-format on

enum class File : uint8_t { kGrf, kFlag, kAddress, kAccumulator, kSpecial };

// The registers of File::kSpecial.
enum class Special : uint8_t { kCr0, kSr0, kCe0, kIp, kN0, kTm0, kDbg0, kTdr0, kMsg0, kS0 };

enum class Condition : uint8_t { kNone, kZ, kEq, kNz, kNe, kGt, kGe, kLt, kLe, kOv, kUn };

// What an instruction asks of the thread scheduler or the debugger. Allocation keeps each where it is.
enum class Hint : uint8_t { kSwitch, kBreakPoint, kSerialize, kNoPreempt, kFwd };

// How a predicate combines flag bits: not at all, or over groups of channels.
enum class Predicate : uint8_t { kNone, kPerChannel, kAny, kAll };

// clang-format off
enum class SharedFunction : uint8_t {
  kDc0, kDc1, kDc2, kDcro, kUgm, kUgml, kSlm, kTgm, kSmpl, kGtwy, kTs, kRc, kBtd, kRta, kVme, kCre,
};

enum class MathFunction : uint8_t {
  kInv, kLog, kExp, kSqrt, kRsq, kSin, kCos, kFdiv, kPow, kQuot, kRem, kInvm, kRsqrtm, kTanh, kSigm,
};

enum class Opcode : uint8_t {
  kMov, kSel, kCsel, kSmov, kMovi, kNot, kAnd, kOr, kXor, kShr, kShl, kAsr, kRol, kRor, kCmp, kCmpn,
  kAdd, kAdd3, kAddc, kSubb, kAvg, kMul, kMulh, kMac, kMach, kMacl, kMad, kMadm, kMadw, kLrp, kDp4a,
  kFrc, kRndu, kRndd, kRnde, kRndz, kLzd, kFbh, kFbl, kCbit, kBfrev, kBfe, kBfi1, kBfi2, kBfn, kSrnd, kFcvt,
  kMath, kDpas, kDpasw,
  kSend, kSends, kSendc, kSendsc, kWait, kNop, kSyncNop,
  kJoin, kEndif,
  kJmpi, kGoto, kIf, kElse, kWhile, kBreak, kCont, kCall, kReturn, kStackCall, kStackReturn,
  // Markers, which emit no code.
  kPseudoKill, kLifetimeEnd, kUse, kFlagSpill,
  // The intrinsics of Stage::kIntrinsics.
  kSpill, kFill,
  // What Xe3P adds, and the other instructions and intrinsics of IGC's dumps.
  kSendg, kSendgc, kSendgx, kSendgxc, kBdpas, kMullh, kShfl, kLfsr, kDnscl, kSyncAllrd, kSyncAllwr, kSyncFence,
  kMemFence, kBreakpoint, kThreadWait, kBarrierWa, kNamedBarrierWa, kIeeeExceptionTrap, kShflIdx4, kSplit,
};
// clang-format on

// Channel i reads element (i / width) * vertical + (i % width) * horizontal. A destination has a width of 1, so
// `vertical` is its stride.
struct Region {
  // As `vertical` of an indirect source: every `width` channels take the next word of the address register.
  static constexpr int kPerAddress = 255;

  int vertical = 0;
  int width = 1;
  int horizontal = 0;

  friend bool operator==(const Region&, const Region&) = default;
};

// Names a variable of one kernel, from KernelBuilder or Kernel::FindVariable. Using it with another is an error.
struct Variable {
  int id = -1;
  uint32_t owner = 0;  // tells builders and parsed texts apart; 0 is not checked

  friend constexpr bool operator==(const Variable& a, const Variable& b) noexcept { return a.id == b.id; }
};

inline constexpr int kNoTag = -1;

// For Operand::Macro: `.noacc`.
inline constexpr int kNoAccumulator = -1;

}  // namespace spillway
