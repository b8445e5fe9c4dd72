// A machine as plain data: what a target file holds. Target::Create checks it and derives the tables.
//
// "Bank" has two meanings. A BankDescription is a kind of storage, and decides where a value may live.
// ReadGeometry describes the physical slices of one file, which only affect speed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace spillway::visa {

// A variant of the hardware in which sizes differ: a GRF count, or a wave size.
struct ModeDescription {
  std::string name;
  int threads = 0;  // that share one execution unit
};

enum class StallRule : uint8_t {
  kNone,
  kBundle,       // Intel: reads that share a bank and a bundle, or three in one bank
  kMaskOverlap,  // GFX10: each further read of a bank
};

// Register r is in read bank (r / bank_divisor) % banks and in bundle (r / bundle_divisor) % bundles.
struct ReadGeometry {
  StallRule rule = StallRule::kNone;
  int bank_divisor = 1;
  int banks = 1;
  int bundle_divisor = 1;
  int bundles = 1;
  int second_half_bundles = 1;  // for the second GRF of a two-GRF operand
  int registers_per_read = 1;
  // An instruction with a source of at least so many registers is a *stream*; 0 if there are none. If the first
  // registers of its sources conflict, so do the rest, and it stalls for so many cycles.
  int stream_registers = 0;
  int stream_stall = 0;

  bool IsStream(int source_registers) const { return stream_registers != 0 && source_registers >= stream_registers; }

  friend bool operator==(const ReadGeometry&, const ReadGeometry&) = default;
};

struct NamedRegister {
  std::string name;
  bool constant = false;                 // always reads the same, so it needs no liveness
  bool artificial = false;               // has no storage of its own
  std::map<std::string, int> encodings;  // by generation
};

enum class Halves : uint8_t { kNone, kLow, kLowAndHigh };

struct FileDescription {
  std::string name;
  std::string prefix;  // registers are spelled prefix + number
  int register_bits = 0;
  std::vector<int> registers;  // for each mode
  int first_encoding = 0;
  Halves halves = Halves::kNone;
  ReadGeometry reads;
  std::vector<NamedRegister> named;
};

// One sub-register position of every register of a class lands inside class `lands_in`.
struct SubRegister {
  std::string position;
  std::string lands_in;
};

struct ClassDescription {
  std::string name;
  std::vector<int> bits;  // for each mode
  std::vector<std::string> files;
  int alignment = 1;  // in registers
  bool uniform = false;
  std::vector<std::string> sub_classes;
  std::vector<SubRegister> sub_registers;
};

struct BankDescription {
  std::string name;
  std::string file;
  std::vector<std::string> roots;   // coverage is derived from these,
  std::vector<std::string> covers;  // and given outright by these
  std::string spills_to;            // another bank, "memory", or empty for never
};

// Picks the bank of a class that several banks cover. Empty or zero fields match everything.
struct ResolutionRule {
  std::string register_class;
  std::vector<std::string> only_files;  // the class uses no other file
  int value_bits = 0;
  std::string bank;
};

enum class TransferMethod : uint8_t { kMove, kSelect, kCompare, kReadFirstLane, kMessage, kImpossible };

// A copy between two banks, or between a bank and "memory". A pair that is not listed is impossible.
struct TransferDescription {
  std::string from;
  std::string to;
  TransferMethod method = TransferMethod::kImpossible;
  int cost = 0;     // for each register moved
  int latency = 0;  // in cycles; 0 for a usual memory latency if it is a message, and else for its cost
};

enum class Message : uint8_t { kHword, kOword, kLsc };

// The faults of a machine that code has to steer round. docs/targets.md has Intel's numbers for them.
enum class Workaround : uint8_t {
  kClearAccumulatorAtEnd,
  kNopAfterEnd,
  kCselBeforeEnd,
  kCselBeforeDivergence,
  kUnmaskedResponses,  // a response shares no GRF with the values of channels that are off
};

// In cycles, until the result of an instruction of eight channels can be read.
struct Latencies {
  int alu = 10;
  int math = 17;
  int dpas = 21;
  int flag = 16;  // of a write to a flag or an address register
  int shared_local = 28;
  int lsc = 200;
  int data_port = 146;  // and of any other message
  int sampler = 214;
  int gateway = 30;
  int message_issue = 2;  // the cycles for which a message holds up the next instruction
};

// What running G4 kernels needs beyond the tables.
struct IntelRules {
  // The classes of `rf=r`, `rf=f` and `rf=a` declares.
  std::string general_class;
  std::string flag_class;
  std::string address_class;
  // The spill messages that exist, best first.
  std::vector<Message> messages;
  bool hword_write_obeys_mask = false;
  bool lsc_immediate_offsets = false;
  bool lsc_needs_exbso = false;
  int max_scratch_bytes = 0;
  int eot_grfs = 0;              // an EOT payload lies in this many last GRFs; 0 means anywhere
  bool send_may_overlap = true;  // a send's destination may share registers with its sources
  bool fused_eus = false;
  bool has_int64 = true;
  bool has_dpas = true;
  bool has_kernel_arguments = false;  // it takes -enableKernelArguments
  bool has_sendg = false;             // it takes -enableEfficient64b
  int native_simd = 8;
  int operand_grfs = 2;  // the most that a region spans
  int null_grf = 0;      // a send takes this register for null, so none of its operands starts there; 0 for none
  std::vector<Workaround> workarounds;
  // The finalizer options that the driver passes. vISA text that states none has them, and if asked so has G4 text.
  std::string driver_options;
  bool g4_has_driver_options = false;
  int first_argument_grf = 26;
  int argument_grfs = 32;
  int result_grfs = 12;
  int stack_unit_bytes = 1;
  std::string assembler_platform;  // the argument of `iga64 -p`
  Latencies latencies;
};

struct TargetDescription {
  std::string name;
  std::string generation;
  std::vector<ModeDescription> modes;
  int default_mode = 0;
  std::vector<FileDescription> files;
  std::vector<ClassDescription> classes;  // a class with no name only takes up an id
  std::vector<BankDescription> banks;
  std::vector<ResolutionRule> resolution;
  std::vector<TransferDescription> transfers;
  std::optional<IntelRules> intel;
};

}  // namespace spillway::visa
