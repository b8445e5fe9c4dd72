// Makes a kernel, one instruction after another.
//
// No call fails by itself. The first mistake is kept, and Build returns it. Messages call the Nth instruction `name:N`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "spillway/kernel.h"
#include "spillway/operand.h"

namespace spillway {

class KernelDraft;

// Names a block of one builder. Branches may use it before it is placed.
struct Label {
  int id = -1;
  uint32_t owner = 0;  // as in Variable
};

struct KernelSettings {
  std::string name = "kernel";
  int simd_size = 16;
  int grf_count = 0;      // the register mode; 0 for the target's default
  int private_bytes = 0;  // scratch that the kernel itself uses, below the spills
  // As IGC spells them, such as -enablePreemption; see Target::driver_options. If this is empty, MTL, ARL and Xe3P get
  // the driver's, and the others none. One blank means none on any target.
  std::string finalizer_options = {};
  bool cm = false;                      // the attribute Target="cm", as ESIMD kernels have it
  bool separate_spill_surface = false;  // the attribute SepSpillPvtSS
};

// Variables that exist without a declare.
enum class Builtin : uint8_t {
  kR0,            // a copy of the thread's r0, for message headers and the end of the thread
  kArguments,     // of a stack call
  kResults,       // of a stack call
  kFramePointer,  // of the front end's own stack
  kStackPointer,
  kSamplerHeader,  // a GRF
  kThreadId,       // a dword
};

// What a linker puts in place of a symbol.
enum class SymbolPart : uint8_t { kAddress, kLowDword, kHighDword };

// In GRFs.
struct MessageLengths {
  int response = 0;
  int payload = 0;
  int data = 0;
};

struct SendOperands {
  Operand response = Operand::Null();
  Operand payload = {};
  Operand data = {};  // the second payload of a split send
  Operand descriptor = {};
  Operand extended_descriptor = {};
  // Read from the descriptors if they are immediates.
  std::optional<MessageLengths> lengths = {};
  bool conditional = false;  // sendc
};

// Of Xe3P's sendg, which needs the finalizer option -enableEfficient64b.
struct GeneralSendOperands {
  Operand response = Operand::Null();
  Operand payload = Operand::Null();
  Operand data = Operand::Null();
  std::vector<Operand> scalars = {};  // up to two qwords of Special::kS0, such as a surface or a base address
  uint64_t descriptor = 0;
  MessageLengths lengths = {};
  Opcode opcode = Opcode::kSendg;  // or kSendgc, kSendgx or kSendgxc
};

// result = accumulator + a * b
struct DpasOperands {
  Operand result = {};
  Operand accumulator = {};  // absent for zero
  Operand b = {};            // src1
  Operand a = {};            // src2
  int repeat_count = 8;
  int systolic_depth = 8;
  // Required: those of src1 and src2, as in "bf.bf". Each is u1, s1, u2, s2, u4, s4, u8, s8, bf, hf, tf32, bf8, hf8 or
  // e2m1.
  std::string precisions = {};
  bool wide = false;  // dpasw
};

// Adds to an instruction that has been emitted. Valid as long as its builder.
class InstructionBuilder {
 public:
  InstructionBuilder& NoMask();
  InstructionBuilder& MaskOffset(int first_channel);
  // For a branch, a call or a return, which otherwise has the SIMD size.
  InstructionBuilder& ExecSize(int channels);
  InstructionBuilder& Saturate();
  InstructionBuilder& WriteAccumulator();
  InstructionBuilder& EndOfThread();
  InstructionBuilder& Atomic();
  InstructionBuilder& NoCompact();
  InstructionBuilder& TruthTable(uint8_t table);  // of bfn
  // Of shfl, lfsr or dnscl: what follows the dot of its mnemonic, such as b16v2 or hftoe2m1.mode0.rne.
  InstructionBuilder& Form(std::string_view name);
  InstructionBuilder& AddHint(Hint hint);
  // `group` is the number of channels for Predicate::kAny and kAll, or 0 for those of the instruction.
  InstructionBuilder& If(Variable flag, Predicate predicate = Predicate::kPerChannel, int group = 0);
  InstructionBuilder& Unless(Variable flag, Predicate predicate = Predicate::kPerChannel, int group = 0);
  // The condition modifier. sel and csel need no flag.
  InstructionBuilder& Compare(Condition condition, Variable flag = {});
  // The same three with an upper half, as in At(flag, 0, 1), or with Operand::FlagRegister.
  InstructionBuilder& If(const Operand& flag, Predicate predicate = Predicate::kPerChannel, int group = 0);
  InstructionBuilder& Unless(const Operand& flag, Predicate predicate = Predicate::kPerChannel, int group = 0);
  InstructionBuilder& CompareInto(Condition condition, const Operand& flag);
  // A number of your own, from 0 up. The result has it on this instruction and on the code that serves it.
  InstructionBuilder& Tag(int tag);

 private:
  friend class KernelBuilder;
  friend class KernelDraft;
  InstructionBuilder(KernelDraft& draft, int index) : draft_(&draft), index_(index) {}

  KernelDraft* draft_;
  int index_;
};

class KernelBuilder {
 public:
  explicit KernelBuilder(const Target& target, const KernelSettings& settings = {});
  ~KernelBuilder();
  KernelBuilder(const KernelBuilder&) = delete;
  KernelBuilder& operator=(const KernelBuilder&) = delete;

  // A name has letters, digits and `_`. One that is empty or taken gets a suffix.
  // The alignment defaults to the size, rounded up to a power of two, and at most a GRF.
  Variable Declare(std::string_view name, Type type, int elements, int alignment_bytes = 0);
  Variable DeclareFlag(std::string_view name, int bits);
  Variable DeclareAddress(std::string_view name, int words);
  Variable DeclareAlignedAddress(std::string_view name, int words, int alignment_bytes);
  // Another view of some bytes of `base`.
  Variable Alias(std::string_view name, Variable base, Type type, int elements, int byte_offset = 0);
  // Holds a value at entry, at that byte of that GRF.
  Variable Input(std::string_view name, Type type, int elements, int grf, int byte = 0);
  Variable Use(Builtin builtin);
  // Bytes of a GRF that stay free for the whole kernel, for code that you add later. Only markers may name them.
  Variable ReserveBytes(int bytes, int alignment_bytes = 0);
  // The variable holds a value at entry, in whatever register it is given.
  void MarkInput(Variable variable);
  // Keeps the variable's value in a register at every exit.
  void MarkOutput(Variable variable);
  // The variable keeps one register.
  void MarkNoSpill(Variable variable);
  // The variable, of any file, names the registers from that byte of its file on. Without MarkNoSpill its value may
  // be moved later, as an input's may.
  void Preassign(Variable variable, int file_byte);
  // An immediate that becomes a Relocation.
  Operand Symbol(std::string_view name, SymbolPart part);

  Label NewLabel(std::string_view name = {});
  // Starts the label's block. A block also starts after each branch.
  void Place(Label label);
  // How often the block of the next instruction runs. Without it, each loop counts four times.
  void SetFrequency(double runs);
  // Says that a fused EU may run that block with no channel on, so that inserted NoMask code is guarded.
  void RequireNoMaskGuard();

  // Arithmetic other than math and dpas, what only waits or orders, and the markers kLifetimeEnd, kUse and kFlagSpill.
  InstructionBuilder Emit(Opcode opcode, int exec_size, const Operand& dst, const std::vector<Operand>& sources);
  InstructionBuilder Math(MathFunction function, int exec_size, const Operand& dst, const Operand& src0,
                          const Operand& src1 = {});
  InstructionBuilder Dpas(int exec_size, const DpasOperands& operands);
  // bdpas. A scale may be Operand::Null.
  InstructionBuilder ScaledDpas(int exec_size, const DpasOperands& operands, const Operand& b_scale,
                                const Operand& a_scale);
  InstructionBuilder Send(SharedFunction function, int exec_size, const SendOperands& operands);
  InstructionBuilder GeneralSend(SharedFunction function, int exec_size, const GeneralSendOperands& operands);
  // Says that nothing in the variable is needed any more. Use it in a loop, before writes that are predicated.
  InstructionBuilder Kill(Variable variable);

  // jmpi: all channels go together.
  InstructionBuilder Jump(Label target);
  // goto, if, else, while, break, cont, join or endif, with its JIP and then its UIP.
  InstructionBuilder Branch(Opcode opcode, const std::vector<Label>& targets = {});
  // A subroutine is a run of blocks after the end of the thread, and shares the kernel's variables.
  InstructionBuilder Call(Label subroutine);
  InstructionBuilder Return();
  // A function is built and allocated by itself. Values pass through Builtin::kArguments and kResults.
  InstructionBuilder StackCall(std::string_view function);
  InstructionBuilder IndirectStackCall(const Operand& address);
  InstructionBuilder StackReturn();

  // The kernel so far, checked.
  absl::StatusOr<Kernel> Build() const;

 private:
  std::unique_ptr<KernelDraft> draft_;
};

}  // namespace spillway
