// Machine code, decoded once for running and checking.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "visa/support/id.h"
#include "visa/support/units.h"
#include "visa/target/target.h"

namespace spillway::tools::emulate {

using InstructionId = Id<struct InstructionTag>;
using MessageId = Id<struct MessageTag>;
using LoopId = Id<struct MachineLoopTag>;
// Counts the conditional branches that go forward.
using ForkId = Id<struct ForkTag>;

// A bit for each channel.
using Mask = uint32_t;
inline constexpr int kMaxChannels = 32;

// All registers of a thread lie in one array of bytes, with the GRFs first.
inline constexpr int kGrfSpace = 512 * 64;
inline constexpr int kAccumulatorAt = kGrfSpace;
inline constexpr int kAccumulatorSpace = 1024;
inline constexpr int kFlagsAt = kAccumulatorAt + kAccumulatorSpace;
inline constexpr int kAddressAt = kFlagsAt + 64;
inline constexpr int kScalarAt = kAddressAt + 64;
inline constexpr int kControlAt = kScalarAt + 64;
inline constexpr int kStateAt = kControlAt + 64;
inline constexpr int kChannelEnableAt = kStateAt + 64;
inline constexpr int kZerosAt = kChannelEnableAt + 64;  // the timer and msg0
inline constexpr int kRegisterSpace = kZerosAt + 64;

// Those from kTf32 on are only for `dpas`.
enum class Type : uint8_t { kUb, kB, kUw, kW, kUd, kD, kUq, kQ, kHf, kBf, kF, kDf, kTf32, kU4, kS4, kU2, kS2 };

constexpr int BitsOf(Type type) {
  constexpr std::array<uint8_t, 17> kBits = {8, 8, 16, 16, 32, 32, 64, 64, 16, 16, 32, 64, 32, 4, 4, 2, 2};
  return kBits[static_cast<int>(type)];
}
constexpr int SizeOf(Type type) { return BitsOf(type) / 8; }
constexpr bool IsFloat(Type type) { return type >= Type::kHf && type <= Type::kTf32; }
constexpr bool IsSigned(Type type) {
  return type == Type::kB || type == Type::kW || type == Type::kD || type == Type::kQ || type == Type::kS4 ||
         type == Type::kS2;
}

struct Operand {
  enum class Kind : uint8_t {
    kNull,
    kDirect,
    kIndirect,      // from one address
    kIndirectRows,  // from an address for each row of the region
    kImmediate,
    kVector,  // an immediate of eight 4-bit integers, or of four 8-bit floats
  };

  Kind kind = Kind::kNull;
  Type type = Type::kUd;
  bool negate = false;
  bool absolute = false;
  bool invert = false;
  uint8_t vertical = 0;
  uint8_t width = 1;
  uint8_t horizontal = 0;
  int stride = 0;    // in elements from each channel to the next; -1 if that varies
  int byte = 0;      // among the registers; if it is indirect, that of its address
  int64_t bits = 0;  // of an immediate, or what is added to an address

  bool is_indirect() const { return kind == Kind::kIndirect || kind == Kind::kIndirectRows; }
  bool is_grf() const { return kind == Kind::kDirect && byte < kGrfSpace; }
  int ElementOf(int lane) const {
    return stride >= 0 ? lane * stride : lane / width * vertical + lane % width * horizontal;
  }
  int ByteOf(int lane) const { return byte + ElementOf(lane) * SizeOf(type); }
};

// clang-format off
enum class Opcode : uint8_t {
  kMov, kSel, kCsel, kCmp, kAdd, kMul, kMad, kMac,
  kAdd3, kAddc, kSubb, kAvg, kMach, kMacl, kMullh, kDp4a, kQuotient, kRemainder, kAnd, kOr, kXor, kNot, kBfn, kShl,
  kShr, kAsr, kRol, kRor, kBfrev, kCbit, kLzd, kFbl, kFbh, kBfe, kBfi1, kBfi2,
  kFrc, kRndd, kRnde, kRndu, kRndz, kInv, kLog, kExp, kSqrt, kRsqrt, kSin, kCos, kTanh, kSigmoid, kPow, kDivide, kInvm,
  kRsqrtm, kMadm,
  kDpas, kDpasw, kSend, kNop, kIllegal,
  kJmpi, kGoto, kJoin, kIf, kElse, kWhile, kBreak, kContinue, kCall, kRet,
};
// clang-format on

enum class Family : uint8_t { kAnyNumbers, kIntegers, kFloats, kMath, kDpas, kBranch, kCallOrReturn, kOther };

constexpr Family FamilyOf(Opcode opcode) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case kMov: case kSel: case kCsel: case kCmp: case kAdd: case kMul: case kMad: case kMac:
      return Family::kAnyNumbers;
    case kAdd3: case kAddc: case kSubb: case kAvg: case kMach: case kMacl: case kMullh: case kDp4a: case kQuotient:
    case kRemainder: case kAnd: case kOr: case kXor: case kNot: case kBfn: case kShl: case kShr: case kAsr: case kRol:
    case kRor: case kBfrev: case kCbit: case kLzd: case kFbl: case kFbh: case kBfe: case kBfi1: case kBfi2:
      return Family::kIntegers;
    case kFrc: case kRndd: case kRnde: case kRndu: case kRndz:
      return Family::kFloats;
    case kInv: case kLog: case kExp: case kSqrt: case kRsqrt: case kSin: case kCos: case kTanh: case kSigmoid:
    case kPow: case kDivide: case kInvm: case kRsqrtm: case kMadm:
      return Family::kMath;
    case kDpas: case kDpasw:
      return Family::kDpas;
    case kJmpi: case kGoto: case kJoin: case kIf: case kElse: case kWhile: case kBreak: case kContinue:
      return Family::kBranch;
    case kCall: case kRet:
      return Family::kCallOrReturn;
    case kSend: case kNop: case kIllegal:
      break;
  }
  // clang-format on
  return Family::kOther;
}

constexpr bool TakesIntegers(Opcode opcode) {
  return FamilyOf(opcode) == Family::kAnyNumbers || FamilyOf(opcode) == Family::kIntegers;
}
constexpr bool TakesFloats(Opcode opcode) {
  const Family family = FamilyOf(opcode);
  return family == Family::kAnyNumbers || family == Family::kFloats || family == Family::kMath;
}
constexpr bool IsArithmetic(Opcode opcode) { return TakesIntegers(opcode) || TakesFloats(opcode); }
constexpr bool IsDpas(Opcode opcode) { return FamilyOf(opcode) == Family::kDpas; }
constexpr bool IsBranch(Opcode opcode) {
  return FamilyOf(opcode) == Family::kBranch || FamilyOf(opcode) == Family::kCallOrReturn;
}

enum class Condition : uint8_t { kNone, kEq, kNe, kLt, kLe, kGt, kGe, kUnordered, kEarlyOut };
enum class Predicate : uint8_t { kNone, kEach, kAny, kAll };

struct Instruction {
  Opcode opcode = Opcode::kNop;
  uint8_t lanes = 1;
  uint8_t first_channel = 0;
  uint8_t source_count = 0;
  bool no_mask = false;
  bool saturate = false;
  bool writes_accumulator = false;  // besides its destination
  bool copies_bits = false;         // a `mov` or `sel` that converts nothing
  Predicate predicate = Predicate::kNone;
  bool predicate_inverted = false;
  uint8_t predicate_group = 1;  // the channels that kAny or kAll takes together
  Condition condition = Condition::kNone;
  uint8_t flag = 0;      // in 16-bit halves
  uint8_t function = 0;  // the truth table of `bfn`, or the repeat count of `dpas`
  int address = 0;
  InstructionId jip;  // where the thread goes if no channel is left
  InstructionId uip;  // where the channels go that take the branch
  LoopId loop;        // which this branch repeats
  ForkId fork;
  MessageId message;
  Operand dst;
  std::array<Operand, 3> src;
};

// clang-format off
enum class Atomic : uint8_t {
  kIncrement, kDecrement, kLoad, kStore, kAdd, kSubtract, kMin, kMax, kUnsignedMin, kUnsignedMax, kCompareSwap,
  kFloatAdd, kFloatSubtract, kFloatMin, kFloatMax, kFloatCompareSwap, kAnd, kOr, kXor,
};
// clang-format on

// Whole GRFs.
struct GrfRun {
  int first = 0;
  Rows rows;

  int end() const { return first + rows.count; }
  bool Overlaps(GrfRun other) const {
    return rows.count > 0 && other.rows.count > 0 && first < other.end() && other.first < end();
  }
};

// What a `send` does. Its payload is src0 followed by src1.
struct Message {
  enum class Action : uint8_t { kLoad, kStore, kAtomic, kFence, kBarrier, kEnd };
  enum class Shape : uint8_t {
    kLanes,       // an address for each channel
    kBlock,       // one address
    kBlock2d,     // a rectangle of memory
    kImageLanes,  // coordinates for each channel
    kImageBlock,  // a rectangle of an image
  };
  enum class Space : uint8_t {
    kFlat,
    kLocal,
    kBindingTable,
    kBindless,
    kScratch,        // its surface is in a register
    kHeaderScratch,  // its surface is in a copy of r0
    kGeneralState,   // the thread's arguments, or scratch if a header says so
    kSurface,        // of `sendg`: scratch or any other
  };

  Action action = Action::kFence;
  Shape shape = Shape::kLanes;
  Space space = Space::kFlat;
  Atomic atomic = Atomic::kLoad;
  GrfRun dst;
  GrfRun src0;
  GrfRun src1;
  int gather_list = -1;       // the byte of s0 from which src0's GRFs are listed
  int surface_register = -1;  // the byte of a0 or s0 that holds the surface or base
  int sampler_register = -1;
  uint32_t surface = 0;  // where no register does
  bool has_header = false;
  bool signed_address = false;
  bool default_caching = true;
  bool masks_dwords = false;  // channel i of a block store guards dword i
  bool transposed = false;    // of a rectangle
  bool packs_rows = false;    // of a rectangle: VNNI
  bool open_ended = false;    // only the payload says how far the response goes beyond `dst`
  bool is_spill = false;      // or a fill
  int address_at = 0;         // in the payload
  int address_bytes = 4;      // 0 if `offset` is all
  int scale = 1;
  int offset = 0;          // in bytes; of a rectangle, in columns
  int offset_y = 0;        // of a rectangle
  int data_at = 0;         // in the payload
  int memory_bytes = 4;    // of one element
  int register_bytes = 4;  // of one element
  int elements = 1;        // of each channel, or of the block
  uint8_t skipped = 0;     // a bit for each of x, y, z and w that is left out
  int pitch = 0;           // the bytes from one element of a channel to its next, in registers
  uint32_t function = 0;   // what tells one kind of access to an image from another
};

// The instructions from the target of a backward branch to the last such branch.
struct Loop {
  InstructionId head;
  InstructionId last;

  bool Contains(InstructionId id) const { return head <= id && id <= last; }
};

struct Program {
  std::shared_ptr<const visa::Target> target;
  int grf_count = 0;
  IdVector<InstructionId, Instruction> instructions;
  IdVector<MessageId, Message> messages;
  IdVector<LoopId, Loop> loops;
  IdVector<ForkId, InstructionId> forks;

  int grf_bytes() const { return target->grf_bytes(); }
  // Invalid if none starts there.
  InstructionId InstructionAt(int64_t address) const;
};

// Registers from `begin` up to `end`, in bytes.
struct ByteRange {
  int begin = 0;
  int end = 0;

  bool Overlaps(ByteRange other) const { return begin < other.end && other.begin < end; }
  bool operator==(const ByteRange&) const = default;
};

// From the first to the last byte that a direct operand touches. Empty for any other.
ByteRange ResultRange(const Program& program, const Instruction& inst);
ByteRange SourceRange(const Program& program, const Instruction& inst, int source);

// The products that one `dpas` adds up for each element of its result.
int DpasDepth(const Instruction& inst);

// For example "the instruction at 0x1a0".
std::string Describe(const Instruction& inst);

}  // namespace spillway::tools::emulate
