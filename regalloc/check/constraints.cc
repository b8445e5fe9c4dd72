#include "regalloc/check/constraints.h"

#include <algorithm>
#include <utility>

#include "visa/ir/abi.h"
#include "visa/ir/message.h"
#include "visa/support/bit_set.h"

namespace spillway::regalloc::check {
namespace {

constexpr int kFlagRegisterBytes = 4;

bool Intersect(const Footprint& a, const Footprint& b) { return a.begin < b.end && b.begin < a.end; }

class ConstraintCheck {
 public:
  explicit ConstraintCheck(const Subject& subject)
      : subject_(subject),
        input_(subject.input),
        output_(subject.output),
        rules_(output_.target->intel()),
        abi_(output_),
        row_(output_.grf_bytes()) {}

  Finding Run() {
    FindUsableRegisters();
    Finding doubt;
    for (const InstId id : output_.instructions.ids()) {
      while (!output_.blocks[block_].instructions.contains(id)) block_ = block_.next();
      inst_ = &output_.instructions[id];
      if (IsMarker(*inst_)) continue;
      const InstId partner = std::max(subject_.pairing[id].same, subject_.pairing[id].repeated);
      original_ = partner.valid() ? &input_.instructions[partner] : nullptr;
      for (const Port port : kPorts) FootprintAt(port) = FootprintOf(*inst_, port, row_);
      for (const auto check : kChecks) {
        Finding finding = (this->*check)();
        if (finding && finding->verdict == Verdict::kWrong) return finding;
        if (finding && !doubt) doubt = std::move(finding);
      }
    }
    return doubt;
  }

 private:
  Footprint& FootprintAt(Port port) { return footprints_[static_cast<int>(port)]; }
  const Footprint& FootprintAt(Port port) const { return footprints_[static_cast<int>(port)]; }
  bool InGrf(Port port) const { return (*inst_)[port].is_direct(File::kGrf) && !FootprintAt(port).empty(); }
  int FirstRow(Port port) const { return FootprintAt(port).begin / row_; }
  int LastRow(Port port) const { return (FootprintAt(port).end - 1) / row_; }
  RegisterSet RowsOf(int first_byte, int bytes) const {
    return RegisterSet::Range(first_byte / row_, CeilDiv(first_byte + bytes, row_));
  }

  template <typename... Parts>
  Finding Breach(const Parts&... parts) const {
    return Wrong(output_, *inst_, parts...);
  }
  // A breach that is one only if the instruction is paired rightly.
  template <typename... Parts>
  Finding BreachIfPaired(const Parts&... parts) const {
    return Object(subject_.pairing.guessed() ? Verdict::kNotProved : Verdict::kWrong, output_, *inst_, parts...);
  }

  // The budget, and beyond it the inputs, the registers of the ABI and the variables that EOT sends.
  void FindUsableRegisters() {
    const int budget = subject_.options.budget;
    usable_ = RegisterSet::Range(0, budget > 0 ? budget : output_.grf_count);
    if (budget <= 0) return;
    if (subject_.is_function) usable_.Set(abi_.first_callee_save - 1);  // for the linkage
    if (subject_.uses_stack) usable_ |= RegisterSet::Range(abi_.first_reserved, output_.grf_count);
    for (const Variable& variable : input_.variables) {
      const bool argument_area = variable.builtin == Builtin::kArg || variable.builtin == Builtin::kRetval;
      if (!variable.placed() || variable.alias.valid() || variable.file != File::kGrf) continue;
      if (!argument_area || subject_.uses_stack) usable_ |= RowsOf(variable.location, variable.size_bytes);
    }
    for (const InstId id : output_.instructions.ids()) {
      const Instruction& inst = output_.instructions[id];
      const InstId partner = subject_.pairing[id].same;
      for (const Port port : kPorts) {
        if (!partner.valid() || !inst[port].is_direct(File::kGrf)) continue;
        const Operand& before = input_.instructions[partner][port];
        const int base = before.is_variable() ? input_.variables[before.variable()].location : 0;
        const bool unmoved = base != Variable::kUnplaced && base + before.offset == inst[port].offset;
        if (!inst.end_of_thread && !unmoved) continue;
        const Footprint footprint = FootprintOf(inst, port, row_);
        usable_ |= RowsOf(footprint.begin, footprint.end - footprint.begin);
        if (before.is_variable())
          usable_ |= RowsOf(inst[port].offset - before.offset, input_.variables[before.variable()].size_bytes);
      }
    }
  }

  Finding CheckRegisters() const {
    for (const Port port : kPorts) {
      if ((*inst_)[port].is_variable()) return Breach("still names a variable");
      if (!InGrf(port)) continue;
      for (int row = FirstRow(port); row <= LastRow(port); ++row) {
        if (!usable_.Test(row)) return Breach("uses r", row, ", which is beyond the budget");
      }
    }
    const bool flag_field = inst_->predicated() || inst_->writes_flag();
    if (flag_field && inst_->flag().file != File::kFlag) return Breach("needs a flag register");
    return std::nullopt;
  }

  bool KeepsItsRegister(Port port) const {
    return original_ != nullptr && IsAllocated((*original_)[port]) &&
           (!(*original_)[port].is_variable() || input_.variables[(*original_)[port].variable()].placed()) &&
           subject_.rows.OfInput(*original_, port).offset == (*inst_)[port].offset;
  }

  Finding CheckWithheld() const {
    if (!InGrf(Port::kDst) || KeepsItsRegister(Port::kDst)) return std::nullopt;
    const int withheld = output_.options.preemption ? 2 : static_cast<int>(output_.options.preserve_r0);
    if (FirstRow(Port::kDst) >= withheld) return std::nullopt;
    return BreachIfPaired("writes r", FirstRow(Port::kDst), ", which is withheld");
  }

  Finding CheckPlacement(Port port) const {
    const Operand& before = (*original_)[port];
    const Operand& after = (*inst_)[port];
    const bool addressed = before.kind == OperandKind::kAddressOf;
    if (!addressed && (!IsAllocated(before) || FootprintAt(port).empty() || before.file != after.file))
      return std::nullopt;
    if (!addressed && !before.is_variable()) {
      const bool moved_within_row =
          before.file == File::kGrf && (after.offset - before.offset) % SizeOf(before.type) != 0;
      return moved_within_row ? BreachIfPaired("misaligns an input") : std::nullopt;
    }
    const Variable& variable = input_.variables[before.variable()];
    const int start = addressed ? after.offset : after.offset - before.offset;
    if (start == variable.location || inst_->opcode == Opcode::kStackCall) return std::nullopt;
    const int alignment = AlignmentOf(variable, port);
    const std::string_view name = input_.NameOf(before.variable());
    if (start % alignment != 0) return BreachIfPaired("does not align ", name, " to ", alignment, " bytes");
    const bool crosses = variable.size_bytes < row_ && (start & (row_ - 1)) + variable.size_bytes > row_;
    if (variable.file == File::kGrf && crosses) return BreachIfPaired("puts ", name, " across a GRF boundary");
    return std::nullopt;
  }

  int AlignmentOf(const Variable& variable, Port port) const {
    const int declared = std::max(2 * variable.align_words, SizeOf(variable.type));
    if (variable.file == File::kAddress) return declared;
    if (variable.file == File::kGrf) return variable.size_bytes >= row_ ? row_ : std::min(declared, row_);
    const bool whole = variable.size_bytes > 2 || (input_.simd_size == 32 && port == Port::kFlag);
    return whole ? kFlagRegisterBytes : 2;
  }

  Finding CheckPlacements() const {
    for (const Port port : kPorts) {
      if (Finding finding = original_ != nullptr ? CheckPlacement(port) : std::nullopt) return finding;
    }
    return std::nullopt;
  }

  // An overlap that the input already has is not the allocator's doing.
  bool OverlapsInInput(Port a, Port b) const {
    if (original_ == nullptr) return false;
    const Extent first = subject_.rows.OfInput(*original_, a);
    const Extent second = subject_.rows.OfInput(*original_, b);
    return first.first_row == second.first_row && Intersect(first.footprint, second.footprint);
  }

  Finding CheckOverlap(Port source) const {
    const Footprint& dst = FootprintAt(Port::kDst);
    if (!InGrf(source) || !Intersect(dst, FootprintAt(source)) || OverlapsInInput(Port::kDst, source))
      return std::nullopt;
    const bool same = dst.begin == FootprintAt(source).begin && dst.end == FootprintAt(source).end;
    const Overlap rule = OverlapRule(*inst_, source, rules_);
    if (rule == Overlap::kAny || (same && rule != Overlap::kApart)) return std::nullopt;
    if (rule == Overlap::kTwoHalves) {
      const bool two_halves = LastRow(Port::kDst) > FirstRow(Port::kDst) || LastRow(source) > FirstRow(source);
      if (!two_halves || FirstRow(Port::kDst) != LastRow(source) || inst_->opcode == Opcode::kMadm) return std::nullopt;
      return Breach("overwrites src", static_cast<int>(source), " before its second half reads it");
    }
    // The other overlaps are not known to be harmful, nor to be safe.
    const bool banned = IsSend(inst_->opcode) || source == (IsDpas(inst_->opcode) ? Port::kSrc1 : Port::kSrc2);
    return Object(banned ? Verdict::kWrong : Verdict::kNotProved, output_, *inst_,
                  "has a destination that overlaps src", static_cast<int>(source));
  }

  Finding CheckOverlaps() const {
    if (IsBranch(inst_->opcode) || !InGrf(Port::kDst)) return std::nullopt;
    for (int i = 0; i < Count(inst_->sources()); ++i) {
      if (Finding finding = CheckOverlap(SourcePort(i))) return finding;
    }
    return std::nullopt;
  }

  Finding CheckSend() const {
    if (!IsSend(inst_->opcode)) return std::nullopt;
    const bool split = IsSplitSend(inst_->opcode);
    const Operand& descriptor = inst_->descriptor();
    if (descriptor.is_storage() && !KeepsItsRegister(split ? Port::kSrc3 : Port::kSrc1) &&
        (descriptor.file != File::kAddress || descriptor.offset != 0)) {
      return Breach("must have its descriptor in a0.0");
    }
    const Operand& extended = inst_->src(2);
    if (split && extended.is_storage() && !KeepsItsRegister(Port::kSrc2) &&
        (extended.file != File::kAddress || extended.offset % Abi::kExtendedDescriptorByte != 0)) {
      return Breach("must have its extended descriptor in a0.2");
    }
    for (const Port port : {Port::kSrc0, Port::kSrc1}) {
      if (inst_->end_of_thread && rules_.eot_grfs != 0 && InGrf(port) &&
          FirstRow(port) < output_.grf_count - rules_.eot_grfs) {
        return Breach("must have its payload in the last ", rules_.eot_grfs, " GRFs");
      }
    }
    return std::nullopt;
  }

  Finding CheckReturnAddress() const {
    if (inst_->opcode < Opcode::kCall || inst_->opcode > Opcode::kStackReturn) return std::nullopt;
    const bool call = inst_->opcode == Opcode::kCall || inst_->opcode == Opcode::kStackCall;
    const Operand& address = call ? inst_->dst() : inst_->src(0);
    if (!address.is_direct(File::kGrf)) return Breach("has no GRF for the return address");
    if (inst_->opcode >= Opcode::kStackCall && address.offset != abi_.frame_register * row_ + Abi::kReturnAddressByte) {
      return Breach("must keep the return address in r", abi_.frame_register, ".0");
    }
    return address.offset % kReturnAddressBytes != 0 ? Breach("does not align the return address") : std::nullopt;
  }

  Finding CheckScratchMessage() const {
    const std::optional<ScratchMessage> message = DecodeScratch(*inst_);
    if (!message || inst_->end_of_thread)
      return NotProved(output_, *inst_, "is neither in the input nor a scratch message");
    if (!output_.target->Has(message->form))
      return Breach("is a message that ", output_.target->name(), " does not have");
    const auto descriptor = static_cast<uint32_t>(inst_->descriptor().bits());
    const int rows = CeilDiv(message->bytes, row_);
    const bool whole_rows = message->scattered || message->bytes % row_ == 0;
    const bool counts_data = IsSplitSend(inst_->opcode) && inst_->src(2).is_immediate() && inst_->src(2).bits() != 0;
    if (!whole_rows || inst_->dst_rows != (message->write ? 0 : rows) ||
        inst_->src1_rows != (message->write ? rows : 0) || inst_->src0_rows != (message->scattered ? rows : 1) ||
        ResponseRows(descriptor) != inst_->dst_rows || PayloadRows(descriptor) != inst_->src0_rows ||
        (counts_data && SecondPayloadRows(static_cast<uint32_t>(inst_->src(2).bits())) != inst_->src1_rows)) {
      return BreachIfPaired("has lengths that disagree with its descriptor");
    }
    if (message->form == Message::kLsc && !message->scattered && inst_->exec_size != 1)
      return Breach("is transposed, so it must be SIMD1");
    if (inst_->message_offset != 0 &&
        (message->form != Message::kLsc || !rules_.lsc_immediate_offsets ||
         inst_->message_offset < -kLscImmediateBias || inst_->message_offset >= kLscImmediateBias)) {
      return Breach("cannot encode its immediate offset");
    }
    if (!InGrf(message->write ? Port::kSrc1 : Port::kDst)) return Breach("has no data");
    return std::nullopt;
  }

  Finding CheckInserted() const {
    if (original_ != nullptr || inst_->opcode == Opcode::kNop || inst_->opcode == Opcode::kSyncNop) return std::nullopt;
    if (IsSend(inst_->opcode)) return CheckScratchMessage();
    if (inst_->touches_accumulator()) return BreachIfPaired("is not in the input, and touches the accumulator");
    if (IsPure(*inst_) || inst_->opcode == Opcode::kSpill || inst_->opcode == Opcode::kFill) return std::nullopt;
    return NotProved(output_, *inst_, "is not in the input");
  }

  // A fused EU may run a tagged block with no channel on. A function's first and last block always have one.
  Finding CheckGuarded() const {
    if (!subject_.guarded || !output_.blocks[block_].Has(BlockTag::kNoMaskWa)) return std::nullopt;
    if (block_ == BlockId(0) || subject_.graph[block_].exit) return std::nullopt;
    if (inst_->role == Role::kGuard || !inst_->inserted() || !inst_->no_mask || inst_->predicated())
      return std::nullopt;
    return NotProved(output_, *inst_, "has no guard against running with no channel on");
  }

  static constexpr std::array kChecks = {&ConstraintCheck::CheckRegisters,  &ConstraintCheck::CheckWithheld,
                                         &ConstraintCheck::CheckPlacements, &ConstraintCheck::CheckOverlaps,
                                         &ConstraintCheck::CheckSend,       &ConstraintCheck::CheckReturnAddress,
                                         &ConstraintCheck::CheckInserted,   &ConstraintCheck::CheckGuarded};

  const Subject& subject_;
  const Kernel& input_;
  const Kernel& output_;
  const IntelRules& rules_;
  const Abi abi_;
  const int row_;
  RegisterSet usable_;
  BlockId block_{0};
  const Instruction* inst_ = nullptr;
  const Instruction* original_ = nullptr;  // that `inst_` is or repeats
  std::array<Footprint, kPorts.size()> footprints_;
};

}  // namespace

Finding CheckConstraints(const Subject& subject) { return ConstraintCheck(subject).Run(); }

}  // namespace spillway::regalloc::check
