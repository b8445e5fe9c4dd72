// What a host compiler gives the allocator: its code as plain data, with no opcodes. docs/embedding.md is the guide.
//
// Everything is named by its index in one of the vectors of Problem. Variables need not be in SSA form. A host with no
// divergence and whole-register values sets only what the Add functions take.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

namespace spillway::host {

inline constexpr int kNone = -1;

// Some registers of one file.
struct RegisterMask {
  static constexpr int kSize = 512;

  std::array<uint64_t, kSize / 64> words = {};

  // The part of the range that is outside 0 to kSize names no register.
  static RegisterMask Range(int first, int count) {
    RegisterMask mask;
    for (int reg = first < 0 ? 0 : first; reg < kSize && reg < int64_t{first} + count; ++reg)
      mask.words[reg / 64] |= uint64_t{1} << (reg % 64);
    return mask;
  }
  bool Has(int reg) const { return reg >= 0 && reg < kSize && (words[reg / 64] >> (reg % 64) & 1) != 0; }
};

// Blocks are in layout order, and each has the instructions up to the first of the next. Block 0 is the entry, and no
// edge may lead to it. A block with no edge out of it ends the thread or the function, or returns from a subroutine.
struct Block {
  int first_instruction = 0;
  float frequency = 0;  // how often it runs; 0 leaves that to its loop depth
  // A subroutine shares its variables with its callers, and has the blocks up to the start of the next.
  bool starts_subroutine = false;
};

// A *channel* is one lane of a SIMD thread, and takes one side of a branch. The *thread* runs both sides in turn, while
// the channels that went the other way wait.
enum class EdgeKind : uint8_t {
  kBoth,      // the thread takes it with all its active channels
  kChannels,  // channels take it, and wait at its end until the thread gets there; it leads to a later block
  kThread,    // only the thread takes it, with no channel active
  kSkip,      // the same, but from the block's join, so that nothing else in the block runs
};

struct Edge {
  int from = 0;
  int to = 0;
  EdgeKind kind = EdgeKind::kBoth;
};

enum class Channels : uint8_t {
  // For an operand, what its variable says. For a variable, kAll if its class is uniform, and otherwise kActive.
  kDefault,
  // An operand obeys the execution mask. A variable's values travel along the edges of channels.
  kActive,
  // An operand ignores the mask. A variable's values travel along the edges of the thread too.
  kAll,
};

// Whether a variable has a value at the entry, and for which channels.
enum class Input : uint8_t { kNo, kForAll, kForActive };

enum class Spilling : uint8_t {
  kAllowed,
  kOnlyAtCalls,  // it keeps one place for all its life, unless too few registers survive the calls that it crosses
  kNever,        // it keeps one place for all its life, or allocation fails. Not for a fixed variable
  kAlways,       // it is in a register only for the instructions that name it
};

struct Variable {
  int register_class = 0;  // from Machine::FindClass. It gives the file, the size, the alignment and the bank
  int size_bytes = 0;      // 0 for the size of the class
  int alignment_bytes =
      0;  // a power of two, on top of the class's; 0 aligns what is smaller than a register by its size
  // Makes the variable a name for the bytes of its file from this one on, as a value that arrives in a given register
  // is. Fixed variables that overlap share their bytes. The values may still be moved or spilled between uses.
  int fixed_byte = kNone;
  Input input = Input::kNo;
  Spilling spilling = Spilling::kAllowed;
  Channels channels = Channels::kDefault;
};

enum class Effect : uint8_t {
  kRead,
  kWrite,
  kMayWrite,  // some of the bytes may keep their old value, as under a predicate
  kKill,      // the whole variable is undefined from here on, for the active channels
};

enum class Reach : uint8_t {
  kNamed,  // the instruction names a register, which may be any that the constraints allow
  // These two find the variable at its home, which is one place for all such operands, and for its arrival if it is an
  // input. The home of a fixed variable is its fixed place.
  kIndirect,  // through an address that the code has computed
  // By a convention, as the results of a function are read by its return. Such a write leaves nothing of the old bytes
  // for the active channels to read.
  kImplied,
};

// How the results of an instruction may lie relative to one of its sources, in the same file and of another variable.
// On a result, only kAny and kApart are allowed, and the latter holds against every source.
enum class Overlap : uint8_t {
  kAny,      // the source is read before anything is written
  kApart,    // no byte in common
  kExact,    // no byte in common, or else they start at the same byte and span as many registers
  kInPlace,  // the same, and the same place is preferred
  kHalves,   // the result's first register is not the source's last, unless they have no byte in common
};

// Bytes of a variable that an instruction reads or writes. Two operands of one instruction find a register's worth of a
// variable in the same place. If they have none in common, or ranges that rule that out, their places are independent.
struct Operand {
  int variable = 0;
  // In a file that counts bits, these two are in bits, as are the pattern, the pitch, the period and the header.
  int offset = 0;
  int size = 0;  // 0 for the rest of the variable
  Effect effect = Effect::kRead;
  Reach reach = Reach::kNamed;
  Channels channels = Channels::kDefault;
  Overlap overlap = Overlap::kAny;
  // The byte at `offset + i` is touched if bit i % 64 is set. 0 means all of them.
  uint64_t pattern = 0;

  // If given, the operand lies wholly in the registers from the one to the other.
  int16_t lowest_register = kNone;
  int16_t highest_register = kNone;

  // Which channel owns which bytes, for an operand that obeys the mask. It is optional, and lets values share
  // registers. Channel c owns the `pitch` bytes from `offset + header + (c - first_channel) * pitch`, with the offset
  // rounded down to a multiple of the pitch. If `period` is not 0, that repeats after so many bytes.
  uint16_t period = 0;  // whole registers
  uint16_t header = 0;  // whole registers
  uint8_t pitch = 0;    // a power of two, or 0 if not known
  uint8_t first_channel = 0;

  // The port through which a source is read, from 0 to 2. By default, sources of one file take the ports in turn.
  int8_t read_port = kNone;
  bool is_float = false;  // Intel's second port keeps both registers of a float source
  bool stays = false;     // of a fixed variable: the operand is in the fixed place itself, and not just anywhere
  bool may_spill_masked =
      false;  // of a write to whole registers: the host can spill them for the active channels alone

  static Operand Read(int variable, int offset = 0, int size = 0) { return {variable, offset, size, Effect::kRead}; }
  static Operand Write(int variable, int offset = 0, int size = 0) { return {variable, offset, size, Effect::kWrite}; }

  // The same operand, which has to lie in the `count` registers from `first`.
  Operand In(int first, int count = 1) const {
    Operand bound = *this;
    const bool exists = first >= 0 && count > 0 && count <= RegisterMask::kSize - first;
    bound.lowest_register = static_cast<int16_t>(exists ? first : RegisterMask::kSize);
    bound.highest_register = static_cast<int16_t>(exists ? first + count - 1 : RegisterMask::kSize);
    return bound;
  }
};

enum class InstructionKind : uint8_t {
  kOrdinary,
  // It does nothing but copy its first operand, a read, to its one write, which has the same file, size and pattern.
  // It vanishes if both get the same place.
  kCopy,
  kJoin,    // first in its block, with no operands. It wakes the channels that wait there, so no edit comes before it
  kBranch,  // last in its block, so no edit comes after it. An instruction that ends the code is one too
  // It overwrites every register but those that are reserved or kept by calls, and those that hold its results.
  kCall,
  kSubroutineCall,
  kSubroutineReturn,  // last in a block with no edges out
  // Pairs of operands, each a read and then a write of whole variables. All are read before any is written. The host
  // emits nothing for it and its operands get no places, because moves before it do the work.
  kParallelCopy,
};

// What a scheduler has to keep in order. With Options::reorder it is a promise, and otherwise it only affects speed.
enum class Memory : uint8_t {
  kUnused,
  kLoad,  // it may pass other loads, but no store to its address space
  kStore,
  kUpdate,   // both, as an atomic is
  kBarrier,  // nothing passes it
};

// It has the operands up to the first of the next.
struct Instruction {
  int first_operand = 0;
  InstructionKind kind = InstructionKind::kOrdinary;
  // Running it again, for all channels, does nothing but compute its one result from its sources.
  bool repeatable = false;
  bool conditional = false;          // a subroutine call that some channels, or all, may sit out
  bool bypasses_read_ports = false;  // its sources cannot stall each other
  int callee = kNone;                // of a subroutine call: the subroutine's first block

  // Registers are chosen so that a scheduler can hide latencies, and what is slower than a fill is never repeated.
  int latency = 1;    // the cycles until its results can be read
  uint8_t issue = 1;  // the cycles until the next instruction can start
  Memory memory = Memory::kUnused;
  uint8_t address_space = 0;
};

// What the host asks of one register file. Masks, places and sizes count the registers that `register_bytes` gives.
struct FileSettings {
  int file = 0;  // from Machine::FindFile

  RegisterMask reserved = {};  // only fixed variables are ever there, and those are never moved
  RegisterMask avoided = {};   // used only by fixed variables, and by operands whose range asks for them
  RegisterMask kept_by_calls = {};
  // Using one makes the host save and restore it, which counts as a spill and a fill. No implied operand is in one.
  RegisterMask must_save = {};
  // By code that the host adds to subroutines later. Only values that a subroutine names are in one while it runs.
  RegisterMask overwritten_by_subroutines = {};

  // The sizes that a spill or a fill may have, in registers. They must include 1. Empty allows any up to 128.
  std::vector<int> spill_sizes = {};
  // The most registers that one message moves. Neighbours are spilled and filled together, up to so many.
  int widest_spill = 8;
  // Once the spills take more than this many bytes of memory, one register is set aside for the host's spill code.
  int spare_register_above_bytes = kNone;
  // Masked spills are made only while the spills take at most this many bytes.
  int masked_spill_bytes = 0;
  // A masked spill needs free registers for its addresses, one more than it stores. It is then only made in loops.
  bool masked_spills_need_addresses = false;

  int register_bytes = 0;          // divides each register into parts of this size; 0 leaves them whole
  bool counts_bits = false;        // operands count bits, and no two variables share a register
  std::string register_name = {};  // in the plural, for messages
};

// Two operands of one instruction that get the same place, as those of a two-address instruction do. Each names a whole
// variable. If need be, a move first copies the source there, as a copy with these operands would.
struct Tie {
  int source = 0;
  int result = 0;  // this one has the range of registers, if any
};

// Registers that an instruction overwrites once it has read its sources. A result is in them only if it has no choice.
struct Clobber {
  int instruction = 0;
  int file = 0;
  RegisterMask registers = {};
};

// Where a variable is put if that costs nothing.
struct Preference {
  int variable = 0;
  int first_register = 0;
};

// For Options::reorder: an order to keep that neither the operands nor `memory` show, as for a hidden register.
struct Ordering {
  int first = 0;
  int second = 0;         // a later instruction
  bool adjacent = false;  // it is the very next one, and no other may come between them, though edits may
};

struct Problem {
  std::vector<Block> blocks;
  std::vector<Edge> edges;
  std::vector<Variable> variables;
  std::vector<Instruction> instructions;
  std::vector<Operand> operands;
  std::vector<FileSettings> files;  // a file that is not listed has the defaults
  int mode = kNone;                 // from Machine::FindMode; kNone for the machine's default
  // A promise that lets more be repeated: the thread runs a block with no channel active only if the block has a kSkip
  // edge out of it, and no channel can wait at it.
  bool skips_empty_blocks = false;
  std::vector<Tie> ties = {};          // in the order of their results
  std::vector<Clobber> clobbers = {};  // in the order of their instructions
  std::vector<Preference> preferences = {};
  std::vector<Ordering> orderings = {};

  // Each returns the index of what it adds. An instruction goes at the end of the last block.
  int AddBlock(float frequency = 0) {
    blocks.push_back({static_cast<int>(instructions.size()), frequency});
    return static_cast<int>(blocks.size()) - 1;
  }
  int AddVariable(const Variable& variable) {
    variables.push_back(variable);
    return static_cast<int>(variables.size()) - 1;
  }
  int AddInstruction(InstructionKind kind = InstructionKind::kOrdinary, std::initializer_list<Operand> given = {}) {
    instructions.push_back({static_cast<int>(operands.size()), kind});
    operands.insert(operands.end(), given);
    return static_cast<int>(instructions.size()) - 1;
  }
  // To the last instruction.
  int AddOperand(const Operand& operand) {
    operands.push_back(operand);
    return static_cast<int>(operands.size()) - 1;
  }
};

}  // namespace spillway::host
