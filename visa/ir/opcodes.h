// The opcodes, and the one table of their traits. Code asks for a trait, and never compares opcodes by their order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spillway::visa {

// The values are those of the public enumeration, so a new opcode goes at the end.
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
  kSendg, kSendgc, kSendgx, kSendgxc, kBdpas, kMullh, kShfl, kLfsr, kDnscl, kSyncAllrd, kSyncAllwr, kSyncFence,
  kMemFence, kBreakpoint, kThreadWait, kBarrierWa, kNamedBarrierWa, kIeeeExceptionTrap, kShflIdx4, kSplit,
};
// clang-format on

using Traits = uint64_t;

// The functions below the table say what each trait means.
namespace trait {
inline constexpr Traits kArithmetic = 1 << 0;
inline constexpr Traits kPlainRegions = 1 << 1;
inline constexpr Traits kLogic = 1 << 2;
inline constexpr Traits kCompare = 1 << 3;
inline constexpr Traits kSelect = 1 << 4;
inline constexpr Traits kPredicatePicks = 1 << 5;
inline constexpr Traits kWritesSome = 1 << 6;
inline constexpr Traits kRepeatable = 1 << 7;
inline constexpr Traits kReadsAccumulator = 1 << 8;
inline constexpr Traits kWritesAccumulator = 1 << 9;
inline constexpr Traits kMayUseAccumulator = 1 << 10;
inline constexpr Traits kWideProduct = 1 << 11;
inline constexpr Traits kDpas = 1 << 12;
inline constexpr Traits kSend = 1 << 13;
inline constexpr Traits kSplit = 1 << 14;
inline constexpr Traits kOrdered = 1 << 15;
inline constexpr Traits kSync = 1 << 16;
inline constexpr Traits kIdle = 1 << 17;
inline constexpr Traits kJoin = 1 << 18;
inline constexpr Traits kBranch = 1 << 19;
inline constexpr Traits kPerChannel = 1 << 20;
inline constexpr Traits kLabels = 1 << 21;
inline constexpr Traits kCall = 1 << 22;
inline constexpr Traits kReturn = 1 << 23;
inline constexpr Traits kStack = 1 << 24;
inline constexpr Traits kMarker = 1 << 25;
inline constexpr Traits kNamesOnly = 1 << 26;
inline constexpr Traits kScratch = 1 << 27;
inline constexpr Traits kNoPredicate = 1 << 28;
inline constexpr Traits kResetsReads = 1 << 29;
inline constexpr Traits kGeneral = 1 << 30;
inline constexpr Traits kLookup = Traits{1} << 31;
inline constexpr Traits kWorkspace = Traits{1} << 32;
}  // namespace trait

struct OpcodeInfo {
  Opcode opcode;
  std::string_view name;
  bool has_dst;
  int min_sources;
  int max_sources;
  Traits traits;
};

namespace trait {

inline constexpr Traits kAlu = kArithmetic | kPlainRegions;
inline constexpr Traits kMessage = kSend | kResetsReads;
inline constexpr Traits kGeneralMessage = kMessage | kSplit | kGeneral;
inline constexpr Traits kSimdBranch = kBranch | kPerChannel | kLabels;
inline constexpr Traits kLink = kBranch | kResetsReads;

// clang-format off
inline constexpr auto kTable = std::to_array<OpcodeInfo>({
    {Opcode::kMov,         "mov",                   true,  1, 1, kAlu | kRepeatable},
    {Opcode::kSel,         "sel",                   true,  2, 2, kAlu | kSelect | kPredicatePicks},
    {Opcode::kCsel,        "csel",                  true,  3, 3, kAlu | kSelect},
    {Opcode::kSmov,        "smov",                  true,  2, 2, kAlu | kWritesSome},
    {Opcode::kMovi,        "movi",                  true,  1, 2, kAlu},
    {Opcode::kNot,         "not",                   true,  1, 1, kAlu | kLogic | kRepeatable},
    {Opcode::kAnd,         "and",                   true,  2, 2, kAlu | kLogic | kRepeatable},
    {Opcode::kOr,          "or",                    true,  2, 2, kAlu | kLogic | kRepeatable},
    {Opcode::kXor,         "xor",                   true,  2, 2, kAlu | kLogic | kRepeatable},
    {Opcode::kShr,         "shr",                   true,  2, 2, kAlu | kRepeatable},
    {Opcode::kShl,         "shl",                   true,  2, 2, kAlu | kRepeatable},
    {Opcode::kAsr,         "asr",                   true,  2, 2, kAlu | kRepeatable},
    {Opcode::kRol,         "rol",                   true,  2, 2, kAlu | kRepeatable},
    {Opcode::kRor,         "ror",                   true,  2, 2, kAlu | kRepeatable},
    {Opcode::kCmp,         "cmp",                   true,  2, 2, kAlu | kCompare},
    {Opcode::kCmpn,        "cmpn",                  true,  2, 2, kAlu | kCompare},
    {Opcode::kAdd,         "add",                   true,  2, 2, kAlu | kRepeatable},
    {Opcode::kAdd3,        "add3",                  true,  3, 3, kAlu | kRepeatable},
    {Opcode::kAddc,        "addc",                  true,  2, 2, kAlu | kWritesAccumulator},
    {Opcode::kSubb,        "subb",                  true,  2, 2, kAlu | kWritesAccumulator},
    {Opcode::kAvg,         "avg",                   true,  2, 2, kAlu},
    {Opcode::kMul,         "mul",                   true,  2, 2, kAlu},
    {Opcode::kMulh,        "mulh",                  true,  2, 2, kAlu | kMayUseAccumulator},
    {Opcode::kMac,         "mac",                   true,  2, 2, kAlu | kReadsAccumulator},
    {Opcode::kMach,        "mach",                  true,  2, 2, kAlu | kReadsAccumulator | kWritesAccumulator},
    {Opcode::kMacl,        "macl",                  true,  2, 2, kAlu | kReadsAccumulator},
    {Opcode::kMad,         "mad",                   true,  3, 3, kAlu},
    {Opcode::kMadm,        "madm",                  true,  3, 3, kAlu | kMayUseAccumulator},
    {Opcode::kMadw,        "madw",                  true,  3, 3, kArithmetic | kWideProduct | kMayUseAccumulator},
    {Opcode::kLrp,         "lrp",                   true,  3, 3, kAlu},
    {Opcode::kDp4a,        "dp4a",                  true,  3, 3, kAlu},
    {Opcode::kFrc,         "frc",                   true,  1, 1, kAlu},
    {Opcode::kRndu,        "rndu",                  true,  1, 1, kAlu},
    {Opcode::kRndd,        "rndd",                  true,  1, 1, kAlu},
    {Opcode::kRnde,        "rnde",                  true,  1, 1, kAlu},
    {Opcode::kRndz,        "rndz",                  true,  1, 1, kAlu},
    {Opcode::kLzd,         "lzd",                   true,  1, 1, kAlu},
    {Opcode::kFbh,         "fbh",                   true,  1, 1, kAlu},
    {Opcode::kFbl,         "fbl",                   true,  1, 1, kAlu},
    {Opcode::kCbit,        "cbit",                  true,  1, 1, kAlu},
    {Opcode::kBfrev,       "bfrev",                 true,  1, 1, kAlu},
    {Opcode::kBfe,         "bfe",                   true,  3, 3, kAlu},
    {Opcode::kBfi1,        "bfi1",                  true,  2, 2, kAlu},
    {Opcode::kBfi2,        "bfi2",                  true,  3, 3, kAlu},
    {Opcode::kBfn,         "bfn",                   true,  3, 3, kAlu | kRepeatable},
    {Opcode::kSrnd,        "srnd",                  true,  2, 2, kAlu},
    {Opcode::kFcvt,        "fcvt",                  true,  1, 1, kAlu},
    {Opcode::kMath,        "math",                  true,  1, 2, kAlu | kResetsReads},
    {Opcode::kDpas,        "dpas",                  true,  3, 3, kArithmetic | kDpas},
    {Opcode::kDpasw,       "dpasw",                 true,  3, 3, kArithmetic | kDpas},
    {Opcode::kSend,        "send",                  true,  2, 2, kMessage},
    {Opcode::kSends,       "sends",                 true,  4, 4, kMessage | kSplit},
    {Opcode::kSendc,       "sendc",                 true,  2, 2, kMessage | kOrdered},
    {Opcode::kSendsc,      "sendsc",                true,  4, 4, kMessage | kSplit | kOrdered},
    {Opcode::kWait,        "wait",                  false, 0, 1, kSync | kResetsReads},
    {Opcode::kNop,         "nop",                   false, 0, 0, kSync | kIdle},
    {Opcode::kSyncNop,     "sync_nop",              false, 0, 1, kSync | kIdle | kResetsReads},
    {Opcode::kJoin,        "join",                  false, 0, 1, kJoin | kLabels | kNoPredicate},
    {Opcode::kEndif,       "endif",                 false, 0, 1, kJoin | kLabels | kNoPredicate},
    {Opcode::kJmpi,        "jmpi",                  false, 1, 1, kBranch | kLabels},
    {Opcode::kGoto,        "goto",                  false, 1, 2, kSimdBranch},
    {Opcode::kIf,          "if",                    false, 1, 2, kSimdBranch},
    {Opcode::kElse,        "else",                  false, 1, 2, kSimdBranch | kNoPredicate},
    {Opcode::kWhile,       "while",                 false, 1, 2, kSimdBranch},
    {Opcode::kBreak,       "break",                 false, 2, 2, kSimdBranch},
    {Opcode::kCont,        "cont",                  false, 2, 2, kSimdBranch},
    {Opcode::kCall,        "call",                  true,  1, 1, kLink | kCall | kLabels},
    {Opcode::kReturn,      "return",                true,  0, 1, kLink | kReturn | kNoPredicate},
    {Opcode::kStackCall,   "pseudo_fcall",          true,  1, 1, kLink | kCall | kStack},
    {Opcode::kStackReturn, "pseudo_fret",           false, 0, 1, kLink | kReturn | kStack | kNoPredicate},
    {Opcode::kPseudoKill,  "intrinsic.pseudo_kill", true,  0, 1, kMarker | kNamesOnly | kNoPredicate},
    {Opcode::kLifetimeEnd, "intrinsic.pseudo_use",  false, 1, 1, kMarker | kNamesOnly | kNoPredicate},
    {Opcode::kUse,         "intrinsic.use",         false, 1, 1, kMarker | kNoPredicate},
    {Opcode::kFlagSpill,   "intrinsic.flagSpill",   false, 1, 1, kMarker | kNoPredicate},
    {Opcode::kSpill,       "intrinsic.spill",       false, 1, 1, kScratch | kNoPredicate | kResetsReads},
    {Opcode::kFill,        "intrinsic.fill",        true,  0, 0, kScratch | kNoPredicate | kResetsReads},
    {Opcode::kSendg,       "sendg",                 true,  4, 5, kGeneralMessage},
    {Opcode::kSendgc,      "sendgc",                true,  4, 5, kGeneralMessage | kOrdered},
    {Opcode::kSendgx,      "sendgx",                true,  4, 5, kGeneralMessage},
    {Opcode::kSendgxc,     "sendgxc",               true,  4, 5, kGeneralMessage | kOrdered},
    {Opcode::kBdpas,       "bdpas",                 true,  5, 5, kArithmetic | kDpas},
    {Opcode::kMullh,       "mullh",                 true,  2, 2, kArithmetic | kWideProduct},
    {Opcode::kShfl,        "shfl",                  true,  2, 2, kArithmetic | kLookup},
    {Opcode::kLfsr,        "lfsr",                  true,  2, 2, kAlu},
    {Opcode::kDnscl,       "dnscl",                 true,  3, 3, kAlu},
    {Opcode::kSyncAllrd,   "sync_allrd",            false, 0, 1, kSync | kResetsReads},
    {Opcode::kSyncAllwr,   "sync_allwr",            false, 0, 1, kSync | kResetsReads},
    {Opcode::kSyncFence,   "sync_fence",            false, 0, 1, kSync | kResetsReads},
    {Opcode::kMemFence,    "intrinsic.mem_fence",   false, 0, 0, kSync},
    {Opcode::kBreakpoint,  "intrinsic.breakpoint",  false, 0, 0, kSync},
    {Opcode::kThreadWait,  "intrinsic.wait",        false, 0, 0, kSync},
    {Opcode::kBarrierWa,   "intrinsic.barrierWA",   true,  0, 0, kSync | kWorkspace | kNoPredicate},
    {Opcode::kNamedBarrierWa, "intrinsic.namedBarrierWA", true,  1, 1, kSync | kWorkspace | kNoPredicate},
    {Opcode::kIeeeExceptionTrap, "intrinsic.ieee_exception_trap", true,  0, 0, kSync | kWorkspace | kNoPredicate},
    {Opcode::kShflIdx4,    "intrinsic.shfl_idx4",   true,  2, 2, kArithmetic | kLookup},
    {Opcode::kSplit,       "intrinsic.split",       true,  1, 1, kAlu},
});
// clang-format on

consteval bool RowsAreInOrder() {
  for (size_t i = 0; i < kTable.size(); ++i) {
    if (static_cast<size_t>(kTable[i].opcode) != i) return false;
  }
  return true;
}
static_assert(RowsAreInOrder());

}  // namespace trait

// A row for each opcode.
inline constexpr const auto& kOpcodes = trait::kTable;

// False for a value that a caller has cast from a number.
constexpr bool IsKnown(Opcode op) { return static_cast<size_t>(op) < kOpcodes.size(); }
constexpr const OpcodeInfo& InfoOf(Opcode op) { return kOpcodes[static_cast<size_t>(op)]; }
constexpr bool HasAny(Opcode op, Traits traits) { return (InfoOf(op).traits & traits) != 0; }

constexpr bool IsArithmetic(Opcode op) { return HasAny(op, trait::kArithmetic); }
// Each direct operand is a region with an element for each channel.
constexpr bool HasPlainRegions(Opcode op) { return HasAny(op, trait::kPlainRegions); }
// Works on each bit by itself. The modifier `-` inverts a source.
constexpr bool IsLogic(Opcode op) { return HasAny(op, trait::kLogic); }
constexpr bool IsCompare(Opcode op) { return HasAny(op, trait::kCompare); }
// Its condition modifier picks a source, and writes no flag.
constexpr bool IsSelect(Opcode op) { return HasAny(op, trait::kSelect); }
// Its predicate picks a source, and turns no channel off.
constexpr bool PredicatePicksSource(Opcode op) { return HasAny(op, trait::kPredicatePicks); }
// An enabled channel may leave its part of the destination as it was.
constexpr bool WritesSomeChannels(Opcode op) { return HasAny(op, trait::kWritesSome); }
// Cheap, and on integers a function of its sources alone. A dword multiply is not: it may go through the accumulator.
constexpr bool IsRepeatable(Opcode op) { return HasAny(op, trait::kRepeatable); }

// What it does to the accumulator without naming it.
constexpr bool ReadsAccumulator(Opcode op) { return HasAny(op, trait::kReadsAccumulator); }
constexpr bool WritesAccumulator(Opcode op) { return HasAny(op, trait::kWritesAccumulator); }
// Either of those, or it is expanded later into code that does.
constexpr bool UsesAccumulator(Opcode op) {
  return HasAny(op, trait::kReadsAccumulator | trait::kWritesAccumulator | trait::kMayUseAccumulator);
}

// Writes the low halves of its results, and from the next GRF on the high halves, before it has read every source.
constexpr bool IsWideProduct(Opcode op) { return HasAny(op, trait::kWideProduct); }
constexpr bool IsDpas(Opcode op) { return HasAny(op, trait::kDpas); }
constexpr bool IsSend(Opcode op) { return HasAny(op, trait::kSend); }
// Has a second payload, and its descriptor is src3.
constexpr bool IsSplitSend(Opcode op) { return HasAny(op, trait::kSplit); }
// sendg and its kin. The descriptor is a 64-bit immediate with no lengths in it. In place of an extended descriptor
// there are up to two qwords of s0, as src2 and src4.
constexpr bool IsGeneralSend(Opcode op) { return HasAny(op, trait::kGeneral); }
// Its first source is a table of 16 dwords, any of which each channel may read.
constexpr bool IsLookup(Opcode op) { return HasAny(op, trait::kLookup); }
// Stands for code that is added later. Its destination is space that this code overwrites, whatever the mask.
constexpr bool HasWorkspace(Opcode op) { return HasAny(op, trait::kWorkspace); }
// Waits for earlier threads before it is sent.
constexpr bool IsOrderedSend(Opcode op) { return HasAny(op, trait::kOrdered); }
// Computes nothing: it waits, or keeps other instructions in order.
constexpr bool IsSync(Opcode op) { return HasAny(op, trait::kSync); }
// Takes time and changes nothing.
constexpr bool IsIdle(Opcode op) { return HasAny(op, trait::kIdle); }

// Wakes the channels that wait at its block, and so comes first in it.
constexpr bool IsJoin(Opcode op) { return HasAny(op, trait::kJoin); }
// Transfers control, and so comes last in its block.
constexpr bool IsBranch(Opcode op) { return HasAny(op, trait::kBranch); }
// A branch that each channel takes or not by itself.
constexpr bool IsSimdBranch(Opcode op) { return HasAny(op, trait::kPerChannel); }
// Its sources are blocks.
constexpr bool TakesLabels(Opcode op) { return HasAny(op, trait::kLabels); }
// Of a subroutine or of a function.
constexpr bool IsCall(Opcode op) { return HasAny(op, trait::kCall); }
constexpr bool IsReturn(Opcode op) { return HasAny(op, trait::kReturn); }
constexpr bool IsCallOrReturn(Opcode op) { return HasAny(op, trait::kCall | trait::kReturn); }
// The call or the return of a function.
constexpr bool UsesStack(Opcode op) { return HasAny(op, trait::kStack); }

// Tells the allocator something, and becomes no machine instruction.
constexpr bool IsMarker(Opcode op) { return HasAny(op, trait::kMarker); }
// A marker that names a variable without reading or writing it.
constexpr bool OnlyNames(Opcode op) { return HasAny(op, trait::kNamesOnly); }
// A spill or a fill that is not yet a message.
constexpr bool IsScratchIntrinsic(Opcode op) { return HasAny(op, trait::kScratch); }
constexpr bool IsIntrinsic(Opcode op) { return HasAny(op, trait::kMarker | trait::kScratch); }

constexpr bool TakesPredicate(Opcode op) { return !HasAny(op, trait::kNoPredicate); }
// Empties the slots in which the machine keeps the last sources that it read.
constexpr bool ResetsReadPorts(Opcode op) { return HasAny(op, trait::kResetsReads); }

}  // namespace spillway::visa
