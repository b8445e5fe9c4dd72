#include "visa/asm/syntax.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "visa/asm/dialect.h"
#include "visa/asm/message_syntax.h"
#include "visa/asm/operand_syntax.h"
#include "visa/ir/fence.h"
#include "visa/ir/footprint.h"
#include "visa/ir/forms.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"
#include "visa/text/printer.h"

namespace spillway::visa {
namespace {

// The type that the assembler has for a precision.
std::string_view SpellPrecision(Precision precision) {
  return precision == Precision::kU8 ? "ub" : precision == Precision::kS8 ? "b" : InfoOf(precision).name;
}

// The newest thing about an instruction, and the first dialect to have it.
struct Novelty {
  Dialect since = Dialect::kXeLp;
  std::string what;
};

Dialect FirstDialectWith(Type type) {
  if (type == Type::kE2M1) return Dialect::kXe3p;
  if (type == Type::kHF8) return Dialect::kXe2;
  return type > Type::kVF ? Dialect::kXeHpc : type == Type::kBF ? Dialect::kXeHpg : Dialect::kXeLp;
}

Dialect FirstDialectWith(Precision precision) {
  return precision > Precision::kTf32    ? Dialect::kXe3p
         : precision == Precision::kTf32 ? Dialect::kXeHpc
                                         : Dialect::kXeLp;
}

Dialect FirstDialectWithOpcodeOf(const Instruction& inst) {
  constexpr std::array kOfXe3p = {Opcode::kMullh, Opcode::kBdpas, Opcode::kShfl, Opcode::kLfsr, Opcode::kDnscl};
  constexpr std::array kOfXeHpc = {Opcode::kFcvt, Opcode::kSrnd, Opcode::kSyncFence};
  constexpr std::array kOfXeHpg = {Opcode::kAdd3, Opcode::kBfn, Opcode::kDpas, Opcode::kDpasw};
  const bool new_math = inst.opcode == Opcode::kMath && inst.math_function() >= MathFunction::kTanh;
  if (IsGeneralSend(inst.opcode) || std::ranges::count(kOfXe3p, inst.opcode) != 0 || new_math) return Dialect::kXe3p;
  if (std::ranges::count(kOfXeHpc, inst.opcode) != 0) return Dialect::kXeHpc;
  return std::ranges::count(kOfXeHpg, inst.opcode) != 0 ? Dialect::kXeHpg : Dialect::kXeLp;
}

Novelty NoveltyOf(const Instruction& inst) {
  Novelty newest{FirstDialectWithOpcodeOf(inst), ""};
  const auto note = [&](Dialect since, const auto&... what) {
    if (since > newest.since) newest = {since, Concat(" with ", what...)};
  };
  if (inst.Has(Hint::kFwd)) note(Dialect::kXe3p, "{Fwd}");
  for (const Precision each : {inst.precisions.src1, inst.precisions.src2})
    note(FirstDialectWith(each), "the precision ", InfoOf(each).name);
  for (const Operand& each : inst.operands) {
    if (!IsSend(inst.opcode)) note(FirstDialectWith(each.type), "the type :", NameOf(each.type));
    if (each.is_direct(File::kSpecial) && each.id == static_cast<int>(Special::kS0)) note(Dialect::kXe2, "s0");
  }
  return newest;
}

// Why an instruction has no spelling on any machine, or an empty string.
std::string_view WhyUnspelled(const Instruction& inst) {
  constexpr std::array kMacros = {Opcode::kMulh, Opcode::kMadw, Opcode::kLrp, Opcode::kThreadWait, Opcode::kShflIdx4};
  if (std::ranges::count(kMacros, inst.opcode) != 0 || HasWorkspace(inst.opcode))
    return "is no machine instruction, and Spillway does not expand it";
  if (IsMarker(inst.opcode) || IsScratchIntrinsic(inst.opcode))
    return "is no machine instruction; lower the kernel first";
  if (inst.opcode == Opcode::kFcvt && inst.src(0).is_immediate() && IsInteger(inst.src(0).type))
    return "cannot convert from an immediate of 8 bits or of tf32";
  if (inst.atomic && MayBeFence(inst)) return "may be a fence, so a wait has to follow it, which {Atomic} forbids";
  return inst.Has(Hint::kNoPreempt) ? "has {NoPreempt}, which these machines cannot encode" : "";
}

bool IsConstant(const Operand& operand) {
  return operand.is_immediate() || operand.kind == OperandKind::kAddressOf || operand.kind == OperandKind::kSymbol;
}

// Of two sources, only the second can be an immediate. An address has become one, wherever the input had it.
absl::StatusOr<Instruction> WithConstantLast(Instruction inst) {
  if (!IsArithmetic(inst.opcode) || inst.sources().size() != 2 || !IsConstant(inst.src(0)) ||
      inst.src(1).kind == OperandKind::kNull) {
    return inst;
  }
  if (inst.opcode == Opcode::kAdd && inst.src(1).kind != OperandKind::kAddressOf) std::swap(inst.src(0), inst.src(1));
  if (!IsConstant(inst.src(0))) return inst;
  const bool is_sum = inst.opcode == Opcode::kAdd && inst.src(1).kind == OperandKind::kAddressOf &&
                      inst.src(0).is_immediate() && IsInteger(inst.src(0).type) && SizeOf(inst.src(0).type) > 1;
  const bool in_words = IsInteger(inst.dst().type) && SizeOf(inst.dst().type) == 2 && !inst.saturate &&
                        inst.condition == Condition::kNone && !inst.touches_accumulator();
  if (!is_sum || !in_words) return BadInput("of two sources, only the second can be an immediate or an address");
  const uint64_t sum = inst.src(0).bits() + inst.src(1).offset + inst.src(1).displacement;
  inst.opcode = Opcode::kMov;
  inst.src(0) = Operand::Immediate(static_cast<uint16_t>(sum), Type::kUW);
  inst.src(1) = Operand();
  return inst;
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
    if (const std::string_view why = WhyUnspelled(inst_); !why.empty()) return BadInput(mnemonic_, " ", why);
    SPILLWAY_RETURN_IF_ERROR(CheckExists(inst_));
    SPILLWAY_RETURN_IF_ERROR(AddOperands());
    SPILLWAY_ASSIGN_OR_RETURN(std::string line, PredicateText());
    if (exec_size_ != 0) Append(mnemonic_, " (", exec_size_, "|M", inst_.mask_offset, ")");
    line = absl::StrFormat("%-7s %-20s %s", line, mnemonic_, absl::StrJoin(operands_, "  "));
    SPILLWAY_RETURN_IF_ERROR(AddFlags());
    if (!flags_.empty()) Append(line, " {", absl::StrJoin(flags_, ","), "}");
    return line;
  }

 private:
  absl::Status CheckExists(const Instruction& inst) const {
    const bool removed = (IsDpas(inst.opcode) && !kernel_.target->intel().has_dpas) ||
                         (inst.opcode == Opcode::kDpasw && dialect_ >= Dialect::kXeHpc);
    const Novelty novelty = NoveltyOf(inst);
    if (!removed && dialect_ >= novelty.since) return absl::OkStatus();
    return BadInput(kernel_.target->name(), " has no ", mnemonic_, removed ? "" : novelty.what);
  }

  // Without precisions, allocation gave each source no more than its variable has.
  absl::Status CheckSourcesFit(const Instruction& stated) const {
    for (const Port port : {Port::kSrc1, Port::kSrc2}) {
      if (FootprintOf(stated, port, kernel_.grf_bytes()).end > kernel_.grf_count * kernel_.grf_bytes())
        return BadInput("with the precisions ", NameOf(stated.precisions), ", a source runs past the last GRF");
    }
    return absl::OkStatus();
  }

  std::string FlagName() const { return inst_.flag().present() ? SpellRegister(kernel_, inst_.flag()) : "f0.0"; }

  absl::StatusOr<std::string> PredicateText() const {
    const bool no_mask = inst_.no_mask || inst_.opcode == Opcode::kJmpi;  // it is the thread that jumps
    if (!inst_.predicated()) return std::string(no_mask ? "(W)" : "");
    std::string text = Concat(no_mask ? "(W&" : "(", inst_.predicate_inverted ? "~" : "", FlagName());
    if (inst_.predicate == Predicate::kPerChannel) return text + ")";
    Append(text, inst_.predicate == Predicate::kAny ? ".any" : ".all");
    const int group = inst_.predicate_group == 0 ? inst_.exec_size : inst_.predicate_group;
    if (group == 1) return text.substr(0, text.rfind('.')) + ")";
    if (dialect_ < Dialect::kXeHpc) return Concat(text, group, "h)");
    if (group == std::max<int>(exec_size_, inst_.exec_size)) return text + ")";
    return BadInput(kernel_.target->name(), " has no predicate groups other than the instruction's own channels");
  }

  absl::Status AddOperands() {
    if (IsSend(inst_.opcode)) return AddMessage();
    if (IsDpas(inst_.opcode)) return AddDpas();
    if (IsArithmetic(inst_.opcode)) return AddArithmetic();
    if (IsCallOrReturn(inst_.opcode)) return AddCallOrReturn();
    return IsSync(inst_.opcode) ? AddSync() : AddBranch();
  }

  absl::Status AddArithmetic() {
    if (inst_.opcode == Opcode::kFcvt || inst_.opcode == Opcode::kSplit) mnemonic_ = "mov";
    const bool math = inst_.opcode == Opcode::kMath;
    if (math) mnemonic_ = Concat("math.", MathName());
    // Without AccWrEn, the opcode says whether the accumulator gets the high half.
    if (inst_.opcode == Opcode::kMach && dialect_ >= Dialect::kXeHpc && !inst_.writes_accumulator) mnemonic_ = "macl";
    if (inst_.condition != Condition::kNone) operands_.push_back(Concat("(", ConditionName(), ")", FlagName()));
    operands_.push_back(Concat(inst_.saturate ? "(sat)" : "", SpellOperand(kernel_, inst_, Port::kDst)));
    for (int i = 0; i < Count(inst_.sources()); ++i) {
      const bool unused = math && inst_.src(i).kind == OperandKind::kNull;
      if (!unused) operands_.push_back(SpellOperand(kernel_, inst_, SourcePort(i)));
    }
    if (inst_.opcode == Opcode::kMovi && !inst_.src(1).present())
      operands_.push_back(Concat("null:", NameOf(inst_.src(0).type)));
    return absl::OkStatus();
  }

  // From Xe-HPC on, the opcode alone says whether the accumulator is written.
  absl::Status AddFlags() {
    if (inst_.end_of_thread) flags_.emplace_back("EOT");
    if (inst_.writes_accumulator && dialect_ < Dialect::kXeHpc) {
      flags_.emplace_back("AccWrEn");
    } else if (inst_.writes_accumulator && !WritesAccumulator(inst_.opcode)) {
      return BadInput(kernel_.target->name(), " has no AccWrEn; name the accumulator as the destination");
    }
    if (inst_.atomic) flags_.emplace_back("Atomic");
    if (inst_.no_compact) flags_.emplace_back("NoCompact");
    if (inst_.Has(Hint::kBreakPoint) || inst_.opcode == Opcode::kBreakpoint) flags_.emplace_back("Breakpoint");
    for (const Hint hint : {Hint::kSwitch, Hint::kSerialize, Hint::kFwd}) {
      if (inst_.Has(hint)) flags_.emplace_back(NameOf(hint));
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

  absl::StatusOr<Precisions> DpasPrecisions() const {
    if (inst_.precisions.known()) return inst_.precisions;
    if (options_.dpas_precisions.empty()) {
      return BadInput(
          "a dump does not say what precisions this dpas has; pass --dpas-precisions SRC1.SRC2, such as "
          "bf.bf, as its .visaasm spells them");
    }
    Instruction stated = inst_;
    stated.precisions = ParsePrecisions(options_.dpas_precisions).value_or(Precisions());
    if (stated.precisions.known() && CheckExists(stated).ok()) {
      SPILLWAY_RETURN_IF_ERROR(CheckSourcesFit(stated));
      return stated.precisions;
    }
    return BadInput(
        "dpas precisions are SRC1.SRC2, each one of u1, s1, u2, s2, u4, s4, u8, s8, bf, hf and tf32, or on ",
        "Xe3P bf8, hf8 and e2m1, not '", options_.dpas_precisions, "'");
  }

  absl::Status AddDpas() {
    SPILLWAY_ASSIGN_OR_RETURN(const Precisions precisions, DpasPrecisions());
    const bool integer = IsInteger(inst_.dst().type);
    if (InfoOf(precisions.src1).is_integer != integer || InfoOf(precisions.src2).is_integer != integer)
      return BadInput("dpas precisions ", NameOf(precisions),
                      " cannot give a result of type :", NameOf(inst_.dst().type));
    const int element = inst_.src(2).offset % kernel_.grf_bytes() * 8 / InfoOf(precisions.src2).bits;
    operands_ = {Concat(RowOf(inst_.dst()), ":", NameOf(inst_.dst().type)),
                 Concat(RowOf(inst_.src(0)), ":", NameOf(inst_.src(0).type)),
                 Concat(RowOf(inst_.src(1)), ":", SpellPrecision(precisions.src1)),
                 Concat(RowOf(inst_.src(2)), ".", element, ":", SpellPrecision(precisions.src2))};
    for (const Operand& scale : inst_.sources().subspan(3))
      operands_.push_back(scale.is_storage() ? Concat(RowOf(scale), ".", scale.offset % kernel_.grf_bytes(), ":ub")
                                             : "null:ub");
    return absl::OkStatus();
  }

  std::string RowOf(const Operand& operand) const { return SpellRow(kernel_, operand); }

  absl::Status AddMessage() {
    SPILLWAY_ASSIGN_OR_RETURN(MessageSpelling message, SpellMessage(kernel_, inst_));
    mnemonic_ = std::move(message.mnemonic);
    operands_ = std::move(message.operands);
    if (message.exbso) flags_.emplace_back("ExBSO");
    return absl::OkStatus();
  }

  absl::Status AddSync() {
    exec_size_ = 0;
    if (inst_.opcode == Opcode::kNop) return absl::OkStatus();
    if (inst_.opcode == Opcode::kWait) return AddBarrierWait();
    if (inst_.src(0).is_storage() && !IsIdle(inst_.opcode)) return BadInput(mnemonic_, " takes null or an immediate");
    mnemonic_ = mnemonic_.starts_with("sync_") ? mnemonic_.replace(4, 1, ".") : "sync.nop";
    const bool has_tokens = inst_.src(0).is_immediate() && !IsIdle(inst_.opcode);
    operands_ = {has_tokens ? absl::StrFormat("0x%X", inst_.src(0).bits()) : "null"};
    return absl::OkStatus();
  }

  // The source says which barrier. The notification register stands for the only one, as null does.
  absl::Status AddBarrierWait() {
    const Operand& id = inst_.src(0);
    const bool has_names = dialect_ >= Dialect::kXeHpc;
    const bool notification = id.is_direct(File::kSpecial) && id.id == static_cast<int>(Special::kN0);
    mnemonic_ = "sync.bar";
    if (!id.present() || id.kind == OperandKind::kNull || notification ||
        (!has_names && id.is_immediate() && id.bits() == 0)) {
      operands_ = {"null"};
    } else if (!has_names) {
      return BadInput(kernel_.target->name(), " has no named barriers");
    } else if (id.is_immediate()) {
      operands_ = {absl::StrFormat("0x%X", id.bits())};
    } else if (id.is_direct(File::kFlag)) {
      operands_ = {Concat(SpellRegister(kernel_, id), ":", NameOf(id.type))};
    } else {
      return BadInput("the id of a named barrier must be an immediate or in a flag register");
    }
    return absl::OkStatus();
  }

  // The first label is where the thread goes if no channel stays on, and the second where the channels go.
  absl::Status AddBranch() {
    if (inst_.sources().empty()) {
      operands_ = {LabelAfterJoin(block_)};
      return absl::OkStatus();
    }
    const BlockId last = inst_.sources().back().label();
    const bool backward = inst_.opcode == Opcode::kGoto && last <= block_;
    const bool implied = backward && inst_.sources().size() == 1;
    operands_ = {AssemblyLabel(
        kernel_, implied ? std::min(block_.next(), kernel_.blocks.next_id().previous()) : inst_.src(0).label())};
    if (NamesWhile(inst_.opcode)) return AddWhileLabel(last);
    if (IsSimdBranch(inst_.opcode) && inst_.opcode != Opcode::kWhile) operands_.push_back(AssemblyLabel(kernel_, last));
    if (backward) mnemonic_ = "goto.b";
    if (inst_.opcode == Opcode::kJmpi) exec_size_ = 0;
    return absl::OkStatus();
  }

  // The machine wakes the channels of a cont at the while itself, and the IR does so at the start of its block.
  absl::Status AddWhileLabel(BlockId latch) {
    const Instruction* last = kernel_.TerminatorOf(latch);
    if (last == nullptr || last->opcode != Opcode::kWhile)
      return BadInput("the second label of ", mnemonic_, " must name a block that ends with while");
    for (const InstId id : kernel_.blocks[latch].instructions) {
      const Instruction& inst = kernel_.instructions[id];
      if (inst_.opcode != Opcode::kCont || &inst == last || inst.no_mask || IsJoin(inst.opcode)) continue;
      return BadInput("the channels of this cont would miss `", PrintInstruction(kernel_, inst),
                      "`, because the machine wakes them at the while; use goto and join");
    }
    operands_.push_back(LabelAtWhile(latch));
    return absl::OkStatus();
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

std::string AssemblyLabel(const Kernel& kernel, BlockId block) {
  std::string name(kernel.text[kernel.blocks[block].label]);
  std::ranges::replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return Concat("B", block.index(), name.empty() || name.starts_with('_') ? "" : "_", name);
}

std::string LabelAfterJoin(BlockId block) { return Concat("J", block.index()); }

std::string LabelAtWhile(BlockId block) { return Concat("W", block.index()); }

absl::StatusOr<std::string> SpellInstruction(const Kernel& kernel, BlockId block, const Instruction& inst,
                                             const AssemblyOptions& options) {
  SPILLWAY_ASSIGN_OR_RETURN(const Instruction encodable, WithConstantLast(inst));
  return Speller(kernel, block, encodable, options).Spell();
}

}  // namespace spillway::visa
