// Allocated code, and what is known about it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "spillway/kernel.h"

namespace spillway {

struct MachineOperand {
  enum class Kind : uint8_t { kNone, kNull, kRegister, kImmediate, kLabel, kSymbol };

  Kind kind = Kind::kNone;
  Type type = Type::kNone;

  // kRegister. In File::kSpecial, `number` is a Special.
  File file = File::kGrf;
  int number = 0;
  int byte = 0;  // within that register
  Region region;
  bool negate = false;
  bool absolute = false;
  // The register holds addresses, and the operand is the GRF bytes at those plus `displacement`.
  bool indirect = false;
  int displacement = 0;

  uint64_t bits = 0;   // kImmediate. The address of a variable has become one.
  int block = 0;       // kLabel: an index into Result::Blocks
  std::string symbol;  // kSymbol
  // Of madm and its math functions, as in Operand::Macro.
  std::optional<int> macro_accumulator = {};
};

// Why an instruction exists. Every role but kSource marks code that allocation added.
enum class Role : uint8_t { kSource, kSpill, kFill, kMove, kRemat, kSetup, kFrame, kGuard, kHardware };

// The memory that a spill or a fill moves, as a message or as an intrinsic.
struct Slot {
  bool frame_relative = false;  // counts from the frame pointer, not from the start of scratch
  int byte = 0;
  int rows = 0;
};

// Bytes of a variable that an inserted instruction moves or recomputes.
struct MovedBytes {
  Variable variable;
  int variable_byte = 0;
  int size_bytes = 0;
  int operand_byte = 0;  // where they start in the registers that the instruction names
};

struct Instruction {
  Opcode opcode = Opcode::kNop;
  Role role = Role::kSource;
  int tag = kNoTag;  // its own, or that of the instruction that it serves; `$N` in text
  int exec_size = 1;
  int mask_offset = 0;
  bool no_mask = false;
  bool saturate = false;
  bool writes_accumulator = false;
  bool end_of_thread = false;
  Predicate predicate = Predicate::kNone;
  bool predicate_inverted = false;
  int predicate_group = 0;
  Condition condition = Condition::kNone;
  std::optional<MathFunction> math_function;
  std::optional<SharedFunction> shared_function;  // of a send
  uint8_t truth_table = 0;                        // of bfn
  // Of dpas. The precisions are as in DpasOperands, and empty if the input did not state them.
  int systolic_depth = 0;
  int repeat_count = 0;
  std::string precisions;
  // The GRFs that a send moves.
  int dst_rows = 0;
  int src0_rows = 0;
  int src1_rows = 0;
  int message_offset = 0;  // LSC spills and fills: the immediate that is added to the address

  MachineOperand flag;
  MachineOperand dst;
  // kSend has a payload and a descriptor. kSends has two payloads, an extended descriptor and a descriptor.
  // kSendg and its kin have two payloads, a qword of s0 or null, a descriptor, and perhaps a second qword of s0.
  std::vector<MachineOperand> sources;
  std::optional<Slot> slot;
  // Of a spill, fill, move or repeat, at Stage::kIntrinsics. There are several where variables share or adjoin.
  std::vector<MovedBytes> moved;
  bool atomic = false;
  bool no_compact = false;
  // The instruction of Result::input that this one is, repeats or serves: its index, and its line in the text or its
  // number in the builder.
  int input_instruction = 0;
  int input_line = 0;
  std::string form = {};  // as in InstructionBuilder::Form
  std::vector<Hint> hints = {};
};

// Indices into Result::Instructions, from `begin` up to, but without, `end`.
struct InstructionRange {
  int begin = 0;
  int end = 0;
};

struct Block {
  std::string name;
  InstructionRange instructions;
  int label = -1;  // the Label::id that KernelBuilder placed here, if any
};

// Where some bytes of a variable are, just before each of some instructions runs.
struct Location {
  // A value that is recomputed is nowhere in the meantime.
  enum class Kind : uint8_t { kRegister, kScratch, kFrame, kRecomputed };

  int variable_byte = 0;
  int size_bytes = 0;
  InstructionRange instructions;
  Kind kind = Kind::kRegister;
  File file = File::kGrf;  // a spilled flag or address is in the GRF file
  int byte = 0;            // of the file, of scratch, or from the frame pointer
};

struct Statistics {
  int peak_pressure_grfs = 0;  // before spilling
  int available_grfs = 0;      // for variables
  int used_grfs = 0;           // one more than the highest GRF that holds a variable
  int spills = 0;              // instructions in the code
  int fills = 0;
  double weighted_rows = 0;  // the GRFs that those move, each times the frequency of its block
  double weighted_messages = 0;
  int moves = 0;
  int rematerializations = 0;
  int flag_and_address_spills = 0;
  int removed_instructions = 0;
};

// An immediate that is printed as 0, for a linker to fill in. docs/assembly.md gives the values.
struct Relocation {
  enum class Kind : uint8_t { kCall, kAddress, kAddressLow, kAddressHigh, kDistance };

  Kind kind = Kind::kCall;
  std::string symbol;
  int instruction = 0;  // its index in the result at Stage::kAssembly
  int line = 0;         // in the text, from 1
};

struct Assembly {
  std::string text;      // for `iga64 -a -Xauto-deps`
  std::string platform;  // the argument of `iga64 -p`
  std::vector<Relocation> relocations;
};

// Immutable, cheap to copy, and independent of the allocator that made it.
class Result {
 public:
  Result(const Result&) = default;
  Result& operator=(const Result&) = default;

  // What was allocated: the caller's kernel after pins, legalisation and the choice of a register mode.
  const Kernel& input() const;
  const Kernel& output() const;
  const Statistics& statistics() const;
  // The end of the spill area or of the frame, or 0 if there is none.
  int scratch_bytes() const;
  int frame_bytes() const;
  // The GRFs that no variable was given: r0, its copy, those of the options and the ABI, and the one below.
  std::vector<int> reserved_grfs() const;
  // The GRF that is kept for the header or the address of spill messages, if they need one.
  std::optional<int> spill_header_grf() const;

  // The cycles of one thread, if each block were scheduled on these registers and ran as often as its frequency says.
  // It is a static estimate, and takes about a tenth as long as allocation.
  absl::StatusOr<double> EstimateCycles() const;

  std::vector<Instruction> Instructions() const;
  std::vector<Block> Blocks() const;
  // Empty for a variable that never holds a value, and without Options::record_locations.
  std::vector<Location> LocationsOf(Variable variable) const;

  // Does what Options::verify does, afterwards.
  absl::Status Verify() const;

  // This result at Stage::kAssembly. One at Stage::kIntrinsics is refused.
  absl::StatusOr<Result> LowerForAssembly() const;
  // Lowers first. `dpas_precisions`, such as `bf.bf`, is for a dpas that does not state its own.
  absl::StatusOr<Assembly> ToAssembly(std::string_view dpas_precisions = {}) const;

 private:
  friend api::Access;
  struct Impl;
  explicit Result(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<const Impl> impl_;
};

}  // namespace spillway
