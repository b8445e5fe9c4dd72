#include "visa/asm/syntax.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "visa/asm/operand_syntax.h"
#include "visa/ir/message.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"
#include "visa/text/printer.h"

namespace spillway::visa {
namespace {

// An extended descriptor's low bits, which the instruction itself encodes: the shared function and EOT, and from
// Xe-HPG on the length of src1.
constexpr uint32_t kFunctionBits = 0x3F;
constexpr uint32_t kFunctionAndLengthBits = 0x7FF;

constexpr int kIntegerBits = 8;  // wider precisions are floats

struct Spelled {
  std::string_view name;  // as in vISA
  std::string_view type;  // as in assembly
  int bits;
};

constexpr std::array<Spelled, 9> kPrecisions = {{{"u2", "u2", 2},
                                                 {"s2", "s2", 2},
                                                 {"u4", "u4", 4},
                                                 {"s4", "s4", 4},
                                                 {"u8", "ub", 8},
                                                 {"s8", "b", 8},
                                                 {"bf", "bf", 16},
                                                 {"hf", "hf", 16},
                                                 {"tf32", "tf32", 32}}};

// Those of src1 and src2.
std::optional<std::array<Spelled, 2>> SpelledPrecisions(std::string_view text) {
  const std::vector<std::string_view> names = Split(text, ".");
  if (names.size() != 2) return std::nullopt;
  const int src1 = IndexOfName(kPrecisions, names[0]);
  const int src2 = IndexOfName(kPrecisions, names[1]);
  if (src1 < 0 || src2 < 0) return std::nullopt;
  return std::array{kPrecisions[src1], kPrecisions[src2]};
}

// Bits 16:4 of the offset go in bits 31:19 of the field, and bits 3:0 in bits 15:12.
uint32_t ImmediateOffsetField(int offset) {
  const auto bits = static_cast<uint32_t>(offset);
  return (bits >> 4) << 19 | (bits & 0xF) << 12;
}

class Speller {
 public:
  Speller(const Kernel& kernel, BlockId block, const Instruction& inst, const AssemblyOptions& options)
      : kernel_(kernel),
        block_(block),
        inst_(inst),
        options_(options),
        dialect_(DialectOf(*kernel.target)),
        mnemonic_(MnemonicOf(inst)),
        exec_size_(inst.exec_size) {}

  absl::StatusOr<std::string> Spell() {
    SPILLWAY_RETURN_IF_ERROR(AddOperands());
    SPILLWAY_ASSIGN_OR_RETURN(std::string line, PredicateText());
    if (exec_size_ != 0) Append(mnemonic_, " (", exec_size_, "|M", inst_.mask_offset, ")");
    line = absl::StrFormat("%-7s %-20s %s", line, mnemonic_, absl::StrJoin(operands_, "  "));
    if (inst_.end_of_thread) flags_.emplace_back("EOT");
    if (inst_.writes_accumulator && dialect_ != Dialect::kXeHpc) flags_.emplace_back("AccWrEn");
    if (inst_.atomic) flags_.emplace_back("Atomic");
    if (inst_.no_compact) flags_.emplace_back("NoCompact");
    if (!flags_.empty()) Append(line, " {", absl::StrJoin(flags_, ","), "}");
    return line;
  }

 private:
  std::string FlagName() const { return inst_.flag().present() ? SpellRegister(kernel_, inst_.flag()) : "f0.0"; }

  absl::StatusOr<std::string> PredicateText() const {
    if (!inst_.predicated()) return std::string(inst_.no_mask ? "(W)" : "");
    std::string text = Concat(inst_.no_mask ? "(W&" : "(", inst_.predicate_inverted ? "~" : "", FlagName());
    if (inst_.predicate == Predicate::kPerChannel) return text + ")";
    Append(text, inst_.predicate == Predicate::kAny ? ".any" : ".all");
    if (dialect_ != Dialect::kXeHpc) return Concat(text, inst_.predicate_group, "h)");
    if (inst_.predicate_group == inst_.exec_size) return text + ")";
    return BadInput(kernel_.target->name(), " has no predicate groups other than the instruction's own channels");
  }

  absl::Status AddOperands() {
    if (IsSend(inst_.opcode)) return AddMessage();
    if (IsDpas(inst_.opcode)) return AddDpas();
    if (IsArithmetic(inst_.opcode)) return AddArithmetic();
    if (IsIntrinsic(inst_.opcode)) return BadInput(mnemonic_, " is no machine instruction; lower the kernel first");
    if (IsCallOrReturn(inst_.opcode)) return AddCallOrReturn();
    IsSync(inst_.opcode) ? AddSync() : AddBranch();
    return absl::OkStatus();
  }

  absl::Status AddArithmetic() {
    constexpr std::array kMacros = {Opcode::kMulh, Opcode::kMadw, Opcode::kLrp, Opcode::kFcvt};
    if (std::ranges::count(kMacros, inst_.opcode) != 0) {
      return BadInput(mnemonic_, " is no machine instruction, and Spillway does not expand it");
    }
    const bool math = inst_.opcode == Opcode::kMath;
    if (math) mnemonic_ = Concat("math.", MathName());
    // Without AccWrEn, the opcode says whether the accumulator gets the high half.
    if (inst_.opcode == Opcode::kMach && dialect_ == Dialect::kXeHpc && !inst_.writes_accumulator) mnemonic_ = "macl";
    if (inst_.condition != Condition::kNone) operands_.push_back(Concat("(", ConditionName(), ")", FlagName()));
    operands_.push_back(Concat(inst_.saturate ? "(sat)" : "", SpellOperand(kernel_, inst_, Port::kDst)));
    for (int i = 0; i < Count(inst_.sources()); ++i) {
      const bool unused = math && inst_.src(i).kind == OperandKind::kNull;
      if (!unused) operands_.push_back(SpellOperand(kernel_, inst_, SourcePort(i)));
    }
    return absl::OkStatus();
  }

  std::string_view MathName() const {
    constexpr std::array<std::string_view, 15> kNames = {"inv", "log",  "exp",  "sqt",  "rsqt",  "sin",  "cos", "fdiv",
                                                         "pow", "iqot", "irem", "invm", "rsqtm", "tanh", "sigm"};
    return kNames[inst_.function];
  }

  std::string_view ConditionName() const {
    if (inst_.condition == Condition::kZ) return "eq";
    if (inst_.condition == Condition::kNz) return "ne";
    const bool early_out = inst_.opcode == Opcode::kMath && IsMacroStep(inst_.math_function());
    return early_out ? "eo" : NameOf(inst_.condition);
  }

  absl::Status AddDpas() {
    const std::string own = kernel_.PrecisionsOf(inst_);
    const std::string_view given = SpelledPrecisions(own) ? own : std::string_view(options_.dpas_precisions);
    if (given.empty()) {
      return BadInput(
          "a dump does not say what precisions this dpas has; pass --dpas-precisions SRC1.SRC2, such as "
          "bf.bf, as its .visaasm spells them");
    }
    const std::optional<std::array<Spelled, 2>> precisions = SpelledPrecisions(given);
    if (!precisions) {
      return BadInput("dpas precisions are SRC1.SRC2, each one of u2, s2, u4, s4, u8, s8, bf, hf and tf32, not '",
                      given, "'");
    }
    const auto suits_result = [&](Spelled each) { return (each.bits <= kIntegerBits) == IsInteger(inst_.dst().type); };
    if (!std::ranges::all_of(*precisions, suits_result)) {
      return BadInput("dpas precisions ", given, " cannot give a result of type :", NameOf(inst_.dst().type));
    }
    const int element = inst_.src(2).offset % kernel_.grf_bytes() * 8 / (*precisions)[1].bits;
    operands_ = {Concat(RowOf(inst_.dst()), ":", NameOf(inst_.dst().type)),
                 Concat(RowOf(inst_.src(0)), ":", NameOf(inst_.src(0).type)),
                 Concat(RowOf(inst_.src(1)), ":", (*precisions)[0].type),
                 Concat(RowOf(inst_.src(2)), ".", element, ":", (*precisions)[1].type)};
    return absl::OkStatus();
  }

  std::string RowOf(const Operand& operand) const {
    return operand.is_storage() ? Concat("r", operand.offset / kernel_.grf_bytes()) : "null";
  }

  absl::Status AddMessage() {
    const bool split = IsSplitSend(inst_.opcode);
    const bool conditional = IsOrderedSend(inst_.opcode);
    mnemonic_ = Concat(conditional ? "sendc." : "send.", NameOf(inst_.shared_function()));
    std::string second = split ? RowOf(inst_.src(1)) : "null";
    if (dialect_ != Dialect::kXeLp) Append(second, ":", inst_.src1_rows);
    SPILLWAY_ASSIGN_OR_RETURN(const std::string extended, split ? ExtendedDescriptor() : std::string("0x0"));
    const Operand& descriptor = inst_.descriptor();
    if (descriptor.is_storage() && (descriptor.file != File::kAddress || descriptor.offset != 0)) {
      return BadInput("a descriptor in a register must be in a0.0");
    }
    operands_ = {RowOf(inst_.dst()), RowOf(inst_.src(0)), second, extended,
                 descriptor.is_immediate() ? absl::StrFormat("0x%08X", descriptor.bits())
                                           : SpellRegister(kernel_, descriptor.As(Type::kUD))};
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> ExtendedDescriptor() {
    const Operand& extended = inst_.src(2);
    if (extended.is_immediate()) {
      const uint32_t elsewhere = dialect_ == Dialect::kXeLp ? kFunctionBits : kFunctionAndLengthBits;
      return absl::StrFormat("0x%X", extended.bits() & ~uint64_t{elsewhere});
    }
    const std::string name = SpellRegister(kernel_, extended.As(Type::kUD));
    if (dialect_ == Dialect::kXeLp) return name;
    if (!IsLsc(inst_.shared_function())) {
      return BadInput("a dump does not say whether this send's extended descriptor has the ExBSO format");
    }
    if (kernel_.target->intel().lsc_needs_exbso || inst_.shared_function() != SharedFunction::kUgm) {
      flags_.emplace_back("ExBSO");
    }
    const int offset = MessageOffset();
    return offset == 0 ? name : absl::StrFormat("0x%08X:%s", ImmediateOffsetField(offset), name);
  }

  // The input's own messages only have it in their note, as `[A+0x40]`.
  int MessageOffset() const {
    const std::string_view note = kernel_.text[inst_.note];
    const size_t address = note.rfind("[A");
    if (inst_.inserted() || address == std::string_view::npos) return inst_.message_offset;
    Cursor offset(note.substr(address + 2));
    offset.Take('+');
    return offset.TakeInteger(-kLscImmediateBias, kLscImmediateBias - 1).value_or(0);
  }

  void AddSync() {
    exec_size_ = 0;
    if (inst_.opcode == Opcode::kNop) return;
    mnemonic_ = inst_.opcode == Opcode::kWait ? "sync.bar" : "sync.nop";
    operands_ = {inst_.src(0).is_immediate() ? absl::StrFormat("0x%X", inst_.src(0).bits()) : "null"};
  }

  // The first label is where the thread goes if no channel stays on, and the second where the channels go.
  void AddBranch() {
    if (inst_.sources().empty()) {
      operands_ = {LabelAfterJoin(block_)};
      return;
    }
    const BlockId last = inst_.sources().back().label();
    const bool backward = inst_.opcode == Opcode::kGoto && last <= block_;
    const bool implied = backward && inst_.sources().size() == 1;
    operands_ = {AssemblyLabel(
        kernel_, implied ? std::min(block_.next(), kernel_.blocks.next_id().previous()) : inst_.src(0).label())};
    if (IsSimdBranch(inst_.opcode) && inst_.opcode != Opcode::kWhile) operands_.push_back(AssemblyLabel(kernel_, last));
    if (backward) mnemonic_ = "goto.b";
    if (inst_.opcode == Opcode::kJmpi) exec_size_ = 0;
  }

  absl::Status AddCallOrReturn() {
    const bool returns = IsReturn(inst_.opcode);
    const Operand& link = returns ? inst_.src(0) : inst_.dst();
    if (!link.is_storage()) return BadInput(mnemonic_, " has no register for the return address");
    // A subroutine's call and return are SIMD2 in a dump only to give the return address its size.
    if (inst_.opcode == Opcode::kCall || inst_.opcode == Opcode::kReturn) exec_size_ = kernel_.simd_size;
    mnemonic_ = returns ? "ret" : "call";
    operands_ = {SpellRegister(kernel_, link)};
    if (returns) return absl::OkStatus();
    const Operand& callee = inst_.src(0);
    if (callee.is_storage()) {
      if (dialect_ != Dialect::kXeLp) mnemonic_ = "calla";
      operands_.push_back(SpellRegister(kernel_, callee));
    } else {
      operands_.push_back(callee.kind == OperandKind::kLabel ? AssemblyLabel(kernel_, callee.label()) : "0");
    }
    return absl::OkStatus();
  }

  const Kernel& kernel_;
  BlockId block_;
  const Instruction& inst_;
  const AssemblyOptions& options_;
  Dialect dialect_;

  std::string mnemonic_;
  int exec_size_;  // 0 if the syntax has none
  std::vector<std::string> operands_;
  std::vector<std::string> flags_;
};

}  // namespace

Dialect DialectOf(const Target& target) {
  constexpr int kWideGrfBytes = 64;
  if (target.grf_bytes() == kWideGrfBytes) return Dialect::kXeHpc;
  return target.Has(Message::kLsc) ? Dialect::kXeHpg : Dialect::kXeLp;
}

std::string AssemblyLabel(const Kernel& kernel, BlockId block) {
  std::string name(kernel.text[kernel.blocks[block].label]);
  std::ranges::replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return Concat("B", block.index(), name.empty() || name.starts_with('_') ? "" : "_", name);
}

std::string LabelAfterJoin(BlockId block) { return Concat("J", block.index()); }

absl::StatusOr<std::string> SpellInstruction(const Kernel& kernel, BlockId block, const Instruction& inst,
                                             const AssemblyOptions& options) {
  return Speller(kernel, block, inst, options).Spell();
}

}  // namespace spillway::visa
