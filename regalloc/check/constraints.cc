#include "regalloc/check/constraints.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "regalloc/check/declarations.h"
#include "regalloc/check/legality.h"
#include "visa/ir/abi.h"
#include "visa/ir/message.h"
#include "visa/legalize/needs.h"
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
        rules_(input_.target->intel()),
        abi_(input_),
        row_(input_.grf_bytes()) {}

  Finding Run() {
    FindUsableRegisters();
    FindWithheldRegisters();
    FindPlaces();
    Finding doubt;
    for (const InstId id : output_.instructions.ids()) {
      while (!output_.blocks[block_].instructions.contains(id)) block_ = block_.next();
      inst_ = &output_.instructions[id];
      if (IsMarker(inst_->opcode)) continue;
      partner_ = subject_.pairing[id];
      original_ = partner_.original().valid() ? &input_.instructions[partner_.original()] : nullptr;
      for (const Port port : kPorts) FootprintAt(port) = FootprintOf(*inst_, port, row_);
      for (const auto check : kChecks) {
        Finding finding = (this->*check)();
        if (IsWrong(finding)) return finding;
        if (!finding || doubt) continue;
        doubt = std::move(finding);
        doubt->suspicion.block = block_;
      }
    }
    return doubt;
  }

 private:
  // Where the paired instructions take a variable to start.
  struct Places {
    std::optional<int> first;
    bool several = false;
  };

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
    return Object(partner_.certain ? Verdict::kWrong : Verdict::kNotProved, output_, *inst_, parts...);
  }

  // The budget, and beyond it the inputs, the registers of the ABI and the variables that EOT sends.
  void FindUsableRegisters() {
    const int budget = subject_.options.budget;
    usable_ = RegisterSet::Range(0, budget > 0 ? budget : input_.grf_count);
    if (budget <= 0) return;
    if (subject_.is_function) usable_.Set(abi_.first_callee_save - 1);  // for the linkage
    if (subject_.uses_stack) usable_ |= RegisterSet::Range(abi_.first_reserved, input_.grf_count);
    for (const Variable& variable : input_.variables) {
      const bool argument_area = variable.builtin == Builtin::kArg || variable.builtin == Builtin::kRetval;
      if (!variable.placed() || variable.alias.valid() || variable.file != File::kGrf) continue;
      if (!argument_area || subject_.uses_stack) usable_ |= RowsOf(variable.location, variable.size_bytes);
    }
    for (const Instruction& inst : input_.instructions) {
      for (const Port port : kPorts) {
        if (!inst[port].is_direct(File::kGrf)) continue;
        const int base = inst[port].is_variable() ? input_.variables[inst[port].variable()].location : 0;
        const Footprint named = FootprintOf(inst, port, row_);
        if (base != Variable::kUnplaced) usable_ |= RowsOf(base + named.begin, named.end - named.begin);
      }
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

  bool InputUsesR1() const {
    const auto lies_there = [this](const Variable& each) {
      return each.file == File::kGrf && each.placed() && !each.no_spill &&
             RowsOf(each.location, each.size_bytes).Test(1);
    };
    const auto names_it = [this](const Instruction& inst) {
      return std::ranges::any_of(kPorts, [&](Port port) {
        if (!inst[port].is_direct(File::kGrf) || inst[port].is_variable()) return false;
        const Footprint footprint = FootprintOf(inst, port, row_);
        return RowsOf(footprint.begin, footprint.end - footprint.begin).Test(1);
      });
    };
    return std::ranges::any_of(input_.variables, lies_there) || std::ranges::any_of(input_.instructions, names_it);
  }

  // A variable that is pre-assigned and NoSpill has its rows to itself, but a function saves and restores them.
  void FindWithheldRegisters() {
    withheld_ = RegisterSet::Range(0, WithheldGrfs(input_));
    for (const Variable& variable : input_.variables) {
      const bool pinned = variable.file == File::kGrf && variable.placed() && variable.no_spill;
      if (pinned && !variable.alias.valid() && !subject_.is_function)
        withheld_ |= RowsOf(variable.location, variable.size_bytes);
    }
    restores_r1_ = subject_.uses_stack && input_.options.preemption && InputUsesR1();
    if (!withheld_.Any()) return;
    for (const Instruction& inst : input_.instructions) {
      const Operand& dst = inst.dst();
      if (!dst.is_direct(File::kGrf) || (dst.is_variable() && !input_.variables[dst.variable()].placed())) continue;
      const Footprint written = subject_.rows.OfInput(inst, Port::kDst).footprint;
      written_by_input_ |= RowsOf(written.begin, written.end - written.begin);
    }
  }

  void FindPlaces() {
    places_.Assign(input_.variables.size());
    for (const InstId id : output_.instructions.ids()) {
      const Instruction& inst = output_.instructions[id];
      if (!subject_.pairing[id].original().valid()) continue;
      const Instruction& original = input_.instructions[subject_.pairing[id].original()];
      for (const Port port : PortsWhere(original, [](const Operand& operand) { return operand.is_variable(); })) {
        Places& places = places_[original[port].variable()];
        const int start = inst[port].offset - original[port].offset;
        places.several |= places.first.value_or(start) != start || inst[port].file != original[port].file;
        if (!places.first && !inst.end_of_thread) places.first = start;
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
    return std::nullopt;
  }

  // A flag or an address may stay in its GRF home only where the instruction can take a GRF.
  Finding CheckFiles() const {
    for (const Port port : PortsAtRisk(*inst_)) {
      const visa::Need need = NeedOf(*inst_, port);
      if (need != visa::Need::kNothing && (original_ == nullptr || need != NeedOf(*original_, port)))
        return BreachIfPaired("cannot be encoded: ", CauseOf(need));
    }
    const bool flag_field = inst_->predicated() || inst_->writes_flag();
    return flag_field && inst_->flag().file != File::kFlag ? Breach("needs a flag register") : std::nullopt;
  }

  bool KeepsItsRegister(Port port) const {
    return original_ != nullptr && IsAllocated((*original_)[port]) &&
           (!(*original_)[port].is_variable() || input_.variables[(*original_)[port].variable()].placed()) &&
           subject_.rows.OfInput(*original_, port).offset == (*inst_)[port].offset;
  }

  Finding CheckWithheld() const {
    if (!InGrf(Port::kDst) || KeepsItsRegister(Port::kDst)) return std::nullopt;
    for (int row = FirstRow(Port::kDst); row <= LastRow(Port::kDst); ++row) {
      if (!withheld_.Test(row) || (row == 1 && restores_r1_ && !partner_.same.valid())) continue;
      const bool certain = partner_.certain || !written_by_input_.Test(row);
      return Object(certain ? Verdict::kWrong : Verdict::kNotProved, output_, *inst_, "writes r", row,
                    ", which is withheld");
    }
    return std::nullopt;
  }

  // Of the variables, only the scratch surface, which is an output, and the target of a call belong there.
  Finding CheckAbiRegisters() const {
    if (!subject_.uses_stack || original_ == nullptr || !original_->dst().is_variable() || !InGrf(Port::kDst))
      return std::nullopt;
    const Variable& variable = input_.variables[original_->dst().variable()];
    const bool is_target = FootprintAt(Port::kDst).begin == abi_.frame_register * row_ + Abi::kReturnAddressByte;
    if (variable.placed() || variable.output || variable.builtin == Builtin::kR0Copy || is_target) return std::nullopt;
    const int first_reserved = abi_.r0_copy == 0 ? abi_.header : abi_.first_reserved;
    if (LastRow(Port::kDst) < first_reserved) return std::nullopt;
    return BreachIfPaired("writes r", LastRow(Port::kDst), ", which the stack-call ABI reserves");
  }

  Finding CheckPlacement(Port port) const {
    const Operand& before = (*original_)[port];
    const Operand& after = (*inst_)[port];
    const bool addressed = before.kind == OperandKind::kAddressOf;
    if (!addressed && (!IsAllocated(before) || FootprintAt(port).empty())) return std::nullopt;
    if (!addressed && before.file != after.file) {
      const bool at_home = after.file == File::kGrf && !after.indirect;
      return at_home ? std::nullopt : NotProved(output_, *inst_, "has an operand in another register file");
    }
    if (!addressed && !before.is_variable()) return std::nullopt;
    const Variable& variable = input_.variables[before.variable()];
    const int start = addressed ? after.offset : after.offset - before.offset;
    if (start == variable.location || inst_->opcode == Opcode::kStackCall) return std::nullopt;
    if (variable.builtin == Builtin::kR0Copy && input_.options.preemption && start < WithheldGrfs(input_) * row_)
      return BreachIfPaired("takes the copy of r0 from a register that is withheld");
    // An input that arrives out of line may keep its place within the GRF.
    if (variable.placed() && variable.file == File::kGrf && (start - variable.location) % row_ == 0 &&
        !FaultInPlace(input_, before.variable(), variable.location).empty())
      return std::nullopt;
    const bool whole_flag = input_.simd_size == 32 && port == Port::kFlag;
    const std::string fault = FaultInPlace(input_, before.variable(), start, whole_flag ? kFlagRegisterBytes : 1);
    const Places& places = places_[before.variable()];
    if (fault.empty()) {
      const bool pinned = variable.no_spill && variable.file == File::kGrf && !variable.placed() && !addressed &&
                          !subject_.uses_stack && !subject_.pairing.guessed() && !inst_->end_of_thread;
      return pinned && start != places.first ? Breach("moves ", input_.NameOf(before.variable()), ", which is NoSpill")
                                             : std::nullopt;
    }
    // IGC aligns a temporary only as its instruction needs, and gives a variable of one GRF any register.
    const bool whole_grf = variable.file == File::kGrf && variable.size_bytes <= row_ && start % row_ == 0;
    const bool as_igc_does = subject_.pairing.guessed() && (whole_grf || (places.several && !whole_flag));
    return as_igc_does ? NotProved(output_, *inst_, fault) : BreachIfPaired(fault);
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

  // The same for a source that is a flag or an address.
  Finding CheckSmallFileOverlap(Port source, Port result) const {
    const Operand& read = (*inst_)[source];
    if (!read.is_storage() || read.file == File::kGrf || !IsAllocated(read) || !(*inst_)[result].is_direct(read.file) ||
        !Writes(*inst_, result) || !Intersect(FootprintAt(source), FootprintAt(result)) ||
        OverlapsInInput(result, source))
      return std::nullopt;
    const bool two_halves =
        std::ranges::any_of(kPorts, [this](Port port) { return InGrf(port) && LastRow(port) > FirstRow(port); });
    const bool in_step = result == Port::kDst && FootprintAt(source).begin == FootprintAt(result).begin &&
                         FootprintAt(source).end == FootprintAt(result).end;
    if (!two_halves || in_step || inst_->exec_size == 1) return std::nullopt;
    return Object(Verdict::kNotProved, output_, *inst_, "may overwrite src", static_cast<int>(source),
                  " before its second half reads it");
  }

  Finding CheckOverlaps() const {
    for (int i = 0; i < Count(inst_->sources()) && IsArithmetic(inst_->opcode); ++i) {
      for (const Port result : {Port::kDst, Port::kFlag}) {
        if (Finding finding = CheckSmallFileOverlap(SourcePort(i), result)) return finding;
      }
    }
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
    // An LSC message takes it from any words that are aligned as a0.2 is.
    const bool in_place = IsLsc(inst_->shared_function()) ? extended.offset % Abi::kExtendedDescriptorByte == 0
                                                          : extended.offset == Abi::kExtendedDescriptorByte;
    if (split && extended.is_storage() && !KeepsItsRegister(Port::kSrc2) &&
        (extended.file != File::kAddress || !in_place)) {
      return Breach("must have its extended descriptor in a0.2");
    }
    if (split && inst_->exec_size > 1 && InGrf(Port::kSrc0) && InGrf(Port::kSrc1) &&
        Intersect(FootprintAt(Port::kSrc0), FootprintAt(Port::kSrc1)) && !OverlapsInInput(Port::kSrc0, Port::kSrc1))
      return Object(Verdict::kNotProved, output_, *inst_, "has two payloads that overlap");
    for (const Port port : {Port::kSrc0, Port::kSrc1}) {
      if (inst_->end_of_thread && rules_.eot_grfs != 0 && InGrf(port) &&
          FirstRow(port) < input_.grf_count - rules_.eot_grfs) {
        return Breach("must have its payload in the last ", rules_.eot_grfs, " GRFs");
      }
    }
    return std::nullopt;
  }

  Finding CheckReturnAddress() const {
    if (!IsCallOrReturn(inst_->opcode)) return std::nullopt;
    const bool call = IsCall(inst_->opcode);
    const Operand& address = call ? inst_->dst() : inst_->src(0);
    if (!address.is_direct(File::kGrf)) return Breach("has no GRF for the return address");
    const bool plain = IsInteger(address.type) && SizeOf(address.type) == 4 && address.region.ElementOf(1) == 1 &&
                       !address.negate && !address.absolute;
    if (!plain || (!call && inst_->dst().is_storage())) return Breach("must take the return address as two dwords");
    if (UsesStack(inst_->opcode) && address.offset != abi_.frame_register * row_ + Abi::kReturnAddressByte)
      return Breach("must keep the return address in r", abi_.frame_register, ".0");
    return address.offset % kReturnAddressBytes != 0 ? Breach("does not align the return address") : std::nullopt;
  }

  std::string FaultInInserted() const {
    if (IsArithmetic(inst_->opcode)) return FaultInArithmetic(input_, *inst_);
    if (IsSync(inst_->opcode)) return "is not in the input, and waits for a signal";
    if (!IsSend(inst_->opcode)) return {};
    if (input_.options.preemption && FirstRow(Port::kSrc0) == 0) return "sends r0, which preemption withholds";
    const std::optional<ScratchMessage> message = DecodeScratch(*inst_);
    return message ? FaultInScratchSend(input_, *inst_, *message) : "is neither in the input nor a scratch message";
  }

  // A mov that looks like none of the input's has been inserted, however the rest is paired.
  Finding IllegalInsertion(const std::string& fault) const {
    const auto looks_alike = [this](const Instruction& other) {
      const auto shape = [](const Instruction& each) {
        return std::tuple(each.opcode, each.exec_size, each.mask_offset, Type{each.dst().type}, each.dst().region,
                          Type{each.src(0).type}, each.src(0).region);
      };
      return shape(other) == shape(*inst_);
    };
    const bool is_new = inst_->opcode == Opcode::kMov && std::ranges::none_of(input_.instructions, looks_alike);
    return is_new ? Breach(fault) : BreachIfPaired(fault);
  }

  Finding CheckInserted() const {
    if (partner_.same.valid() || IsIdle(inst_->opcode)) return std::nullopt;
    if (original_ == nullptr || original_->mask_offset != inst_->mask_offset) {
      if (const std::string fault = FaultInChannels(*inst_); !fault.empty()) return IllegalInsertion(fault);
    }
    if (original_ != nullptr) return std::nullopt;
    if (const std::string fault = FaultInInserted(); !fault.empty()) return IllegalInsertion(fault);
    if (IsPure(*inst_) || IsSend(inst_->opcode) || IsScratchIntrinsic(inst_->opcode)) return std::nullopt;
    return BreachIfPaired("is not in the input");
  }

  // A fused EU may run a tagged block with no channel on. A function's first and last block always have one.
  Finding CheckGuarded() const {
    if (!subject_.guarded || !subject_.pairing.same_blocks() || !input_.blocks[block_].Has(BlockTag::kNoMaskWa))
      return std::nullopt;
    if (block_ == BlockId(0) || subject_.graph[block_].exit) return std::nullopt;
    if (inst_->role == Role::kGuard || !inst_->inserted() || !inst_->no_mask || inst_->predicated())
      return std::nullopt;
    return NotProved(output_, *inst_, "has no guard against running with no channel on");
  }

  static constexpr std::array kChecks = {&ConstraintCheck::CheckRegisters,  &ConstraintCheck::CheckFiles,
                                         &ConstraintCheck::CheckWithheld,   &ConstraintCheck::CheckAbiRegisters,
                                         &ConstraintCheck::CheckPlacements, &ConstraintCheck::CheckOverlaps,
                                         &ConstraintCheck::CheckSend,       &ConstraintCheck::CheckReturnAddress,
                                         &ConstraintCheck::CheckInserted,   &ConstraintCheck::CheckGuarded};

  const Subject& subject_;
  const Kernel& input_;
  const Kernel& output_;
  const IntelRules& rules_;
  const Abi abi_;
  const int row_;
  IdVector<VarId, Places> places_;
  RegisterSet usable_;
  RegisterSet withheld_;
  bool restores_r1_ = false;  // an input arrives there, and inserted code may put it back after a stack call
  RegisterSet written_by_input_;
  BlockId block_{0};
  const Instruction* inst_ = nullptr;
  Partner partner_;
  const Instruction* original_ = nullptr;  // that `inst_` is or repeats
  std::array<Footprint, kPorts.size()> footprints_;
};

}  // namespace

Finding CheckConstraints(const Subject& subject) { return ConstraintCheck(subject).Run(); }

}  // namespace spillway::regalloc::check
