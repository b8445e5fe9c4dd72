// Operands and instructions. Both are small values with no pointers, so a kernel copies as flat memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "visa/flow/block_id.h"
#include "visa/ir/dpas.h"
#include "visa/ir/types.h"
#include "visa/support/id.h"

namespace spillway::visa {

using VarId = Id<struct VarTag>;
using InstId = Id<struct InstTag>;
using TextId = Id<struct TextTag>;

// Channel i reads element (i / width) * vertical + (i % width) * horizontal. A destination has only a
// horizontal stride.
struct Region {
  // As `vertical`: every `width` channels take the next word of the address register.
  static constexpr uint8_t kPerAddress = 0xFF;

  uint8_t vertical = 0;
  uint8_t width = 1;
  uint8_t horizontal = 0;

  static constexpr Region Scalar() { return {0, 1, 0}; }
  static constexpr Region Strided(int stride) { return {static_cast<uint8_t>(stride), 1, 0}; }

  constexpr int ElementOf(int channel) const {
    return width == 1 ? channel * vertical : channel / width * vertical + channel % width * horizontal;
  }
  // The highest element that any of the channels reads. The last row may be short.
  constexpr int LastElement(int channels) const {
    return std::max(ElementOf(channels - 1), ElementOf(std::max(0, channels / width * width - 1)));
  }
  // The distance between neighbouring channels in elements, or -1 if it varies.
  constexpr int UniformStride(int channels) const {
    if (width == 1) return vertical;
    return width >= channels || vertical == width * horizontal ? horizontal : -1;
  }
  friend constexpr bool operator==(Region, Region) = default;
};

// How the text spells a region. The meaning is always in Region.
enum class RegionStyle : uint8_t { kNone, kStride, kVerticalHorizontal, kFull };

enum class OperandKind : uint8_t {
  kNone,
  kNull,
  kVariable,  // `offset` bytes into the root variable `id`
  kRegister,  // `offset` bytes into `file`; for File::kSpecial, `id` is the Special
  kImmediate,
  kAddressOf,  // the address of variable `id` plus `displacement`; after allocation `offset` locates the variable
  kLabel,      // block `id`
  kSymbol,     // text `id`: a function to call, or a relocated immediate
};

struct Operand {
  static constexpr int8_t kPlain = -2;  // no `.accN` or `.noacc` suffix
  static constexpr int8_t kNoAcc = -1;

  OperandKind kind : 4 = OperandKind::kNone;
  File file : 4 = File::kGrf;
  Type type : 5 = Type::kNone;
  RegionStyle style : 2 = RegionStyle::kNone;
  bool negate : 1 = false;
  bool absolute : 1 = false;
  // The variable or register holds addresses, and the operand is the GRF bytes at those plus `displacement`.
  bool indirect : 1 = false;
  bool located : 1 = false;  // kAddressOf: `offset` is valid
  int8_t macro_acc : 5 = kPlain;
  Region region;
  int16_t displacement = 0;
  int32_t id = 0;
  int32_t offset = 0;

  static Operand Null(Type type = Type::kUD);
  static Operand Immediate(uint64_t bits, Type type);
  static Operand Label(BlockId block);
  // These three make a scalar source; reshape it with AsDst, AsSource or AsPayload.
  static Operand Variable(VarId root, File file, int byte_offset, Type type);
  static Operand Register(File file, int byte_offset, Type type);
  static Operand SpecialRegister(Special special, int byte_offset, Type type);

  Operand AsDst(int stride = 1) const;
  Operand AsSource(Region source_region) const;
  Operand AsPayload() const;
  Operand As(Type new_type) const;
  Operand Plus(int bytes) const;

  bool present() const { return kind != OperandKind::kNone; }
  bool is_variable() const { return kind == OperandKind::kVariable; }
  bool is_immediate() const { return kind == OperandKind::kImmediate; }
  bool is_storage() const { return kind == OperandKind::kVariable || kind == OperandKind::kRegister; }
  bool is_direct(File in) const { return is_storage() && !indirect && file == in; }
  VarId variable() const { return VarId(id); }
  BlockId label() const { return BlockId(id); }
  TextId symbol() const { return TextId(id); }
  uint64_t bits() const { return uint64_t{static_cast<uint32_t>(offset)} << 32 | static_cast<uint32_t>(id); }

  friend bool operator==(const Operand&, const Operand&) = default;
};
static_assert(sizeof(Operand) == 16, "seven operands make up most of an instruction");

inline Operand Operand::Register(File file, int byte_offset, Type type) {
  Operand operand;
  operand.kind = OperandKind::kRegister;
  operand.file = file;
  operand.type = type;
  operand.style = RegionStyle::kFull;
  operand.offset = byte_offset;
  return operand;
}

// Why an instruction exists. Every role but kSource marks code that allocation added.
enum class Role : uint8_t { kSource, kSpill, kFill, kMove, kRemat, kSetup, kFrame, kGuard, kHardware };

// Names one operand of an instruction.
enum class Port : uint8_t { kSrc0, kSrc1, kSrc2, kSrc3, kSrc4, kDst, kFlag };
inline constexpr std::array kPorts = {Port::kSrc0, Port::kSrc1, Port::kSrc2, Port::kSrc3,
                                      Port::kSrc4, Port::kDst,  Port::kFlag};
inline constexpr int kMaxSources = static_cast<int>(Port::kDst);
constexpr Port SourcePort(int index) { return static_cast<Port>(index); }

struct Instruction {
  Opcode opcode = Opcode::kNop;
  Role role = Role::kSource;
  uint8_t exec_size = 1;
  uint8_t mask_offset = 0;
  Predicate predicate = Predicate::kNone;
  uint8_t predicate_group = 0;
  Condition condition = Condition::kNone;
  // The MathFunction, the SharedFunction, the truth table of bfn, the systolic depth of dpas, or a form of forms.h.
  uint8_t function = 0;
  uint8_t repeat_count = 0;  // dpas
  Precisions precisions;
  uint8_t hints = 0;  // a bit for each Hint
  // The GRFs that a send or a spill intrinsic moves.
  uint8_t dst_rows = 0;
  uint8_t src0_rows = 0;
  uint8_t src1_rows = 0;

  bool no_mask : 1 = false;
  bool predicate_inverted : 1 = false;
  bool saturate : 1 = false;
  bool end_of_thread : 1 = false;
  bool writes_accumulator : 1 = false;
  bool no_compact : 1 = false;
  bool atomic : 1 = false;
  bool frame_relative : 1 = false;  // `scratch_offset` counts from the frame pointer

  // Sources, then the destination, then the one flag that predicate and condition modifier share.
  // A send has src0 and a descriptor; a split send has src0, src1, an extended descriptor and a descriptor.
  // A sendg is like that, with null for src2 if it has no operand in s0.
  std::array<Operand, kPorts.size()> operands;

  int32_t source_id = -1;  // IGC's `$N`
  int32_t line = 0;        // in the text that the kernel was read from
  // In an allocated kernel: the input's instruction that this one is, repeats (kRemat) or serves.
  InstId origin;
  TextId note;                 // what a send does, in words; what a dpas says other than precisions
  int32_t scratch_offset = 0;  // spills and fills: the byte that they address
  int32_t message_offset = 0;  // LSC spills and fills: the immediate that is added to the address

  Operand& operator[](Port port) { return operands[static_cast<int>(port)]; }
  const Operand& operator[](Port port) const { return operands[static_cast<int>(port)]; }
  Operand& src(int index) { return operands[index]; }
  const Operand& src(int index) const { return operands[index]; }
  Operand& dst() { return (*this)[Port::kDst]; }
  const Operand& dst() const { return (*this)[Port::kDst]; }
  Operand& flag() { return (*this)[Port::kFlag]; }
  const Operand& flag() const { return (*this)[Port::kFlag]; }
  std::span<const Operand> sources() const;

  const Operand& descriptor() const { return src(IsSplitSend(opcode) ? 3 : 1); }
  SharedFunction shared_function() const { return static_cast<SharedFunction>(function); }
  MathFunction math_function() const { return static_cast<MathFunction>(function); }

  bool Has(Hint hint) const { return (hints >> static_cast<int>(hint) & 1) != 0; }
  void Add(Hint hint) { hints |= static_cast<uint8_t>(1 << static_cast<int>(hint)); }
  bool inserted() const { return role != Role::kSource; }
  bool predicated() const { return predicate != Predicate::kNone; }
  bool ends_block() const { return IsBranch(opcode) || end_of_thread; }
  bool writes_flag() const { return condition != Condition::kNone && !IsSelect(opcode); }
  // Whether an enabled channel may leave its part of the destination as it was.
  bool writes_conditionally() const {
    return (predicated() && !PredicatePicksSource(opcode)) || WritesSomeChannels(opcode);
  }
  bool reads_accumulator() const;
  bool touches_accumulator() const;
  // A mov between direct operands that changes no bit.
  bool is_copy() const;
};
static_assert(sizeof(Instruction) <= 152, "kernels are copied whole, so size is time");

inline std::span<const Operand> Instruction::sources() const {
  size_t count = 0;
  while (count < kMaxSources && operands[count].present()) ++count;
  return {operands.data(), count};
}

// The GRFs that an instruction moves to or from scratch memory for the allocator.
inline int SpillRowsOf(const Instruction& inst) {
  if (IsScratchIntrinsic(inst.opcode)) return inst.src0_rows + inst.dst_rows;
  return IsSend(inst.opcode) && inst.inserted() ? inst.src1_rows + inst.dst_rows : 0;
}

// `(W) opcode (exec_size) dst src0 src1`, the shape of nearly all code that passes insert.
Instruction MakeNoMask(Opcode opcode, int exec_size, const Operand& dst, const Operand& src0,
                       const Operand& src1 = Operand());

// Gives `inserted` its role, and the source id, line and origin of the instruction that it serves.
Instruction Serving(const Instruction& served, Role role, Instruction inserted);

}  // namespace spillway::visa
