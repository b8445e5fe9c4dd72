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
    const bool has_address_vectors = TakesAddressFromSurface();
    Finding doubt;
    for (const InstId id : output_.instructions.ids()) {
      while (!output_.blocks[block_].instructions.contains(id)) block_ = block_.next();
      inst_ = &output_.instructions[id];
      if (IsMarker(inst_->opcode) || inst_->role == Role::kHardware) continue;
      partner_ = subject_.pairing[id];
      original_ = partner_.original().valid() ? &input_.instructions[partner_.original()] : nullptr;
      for (const Port port : kPorts) FootprintAt(port) = RealFootprint(port);
      for (const auto check : kChecks) {
        if (Finding finding = (this->*check)(); Weigh(finding, doubt)) return finding;
      }
      if (!has_address_vectors) continue;
      const bool ends_block = id.next() == output_.blocks[block_].instructions.last;
      if (Finding finding = CheckAddressVectors(ends_block); Weigh(finding, doubt)) return finding;
    }
    return doubt;
  }

 private:
  // Where the paired instructions take a variable to start.
  struct Places {
    std::optional<int> first;
    bool several = false;
  };

  // True for a breach. The first finding of another kind is kept.
  bool Weigh(const Finding& finding, Finding& doubt) const {
    if (!finding || doubt || IsWrong(finding)) return IsWrong(finding);
    doubt = finding;
    doubt->suspicion.block = block_;
    return false;
  }

  Footprint& FootprintAt(Port port) { return footprints_[static_cast<int>(port)]; }
  const Footprint& FootprintAt(Port port) const { return footprints_[static_cast<int>(port)]; }
  Footprint RealFootprint(Port port) const {
    Footprint footprint = FootprintOf(*inst_, port, row_);
    if (!MayBeShorter(*inst_, port)) return footprint;
    footprint.end = std::min(footprint.end, input_.grf_count * row_);
    if (original_ == nullptr || !(*original_)[port].is_variable()) return footprint;
    const Operand& before = (*original_)[port];
    footprint.end =
        std::min(footprint.end, footprint.begin + input_.variables[before.variable()].size_bytes - before.offset);
    return footprint;
  }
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
    if (subject_.uses_stack) usable_.Set(abi_.header);
    if (subject_.uses_stack)
      usable_ |= RegisterSet::Range(abi_.first_argument, abi_.first_argument + abi_.argument_rows);
    if (subject_.uses_stack) usable_ |= RegisterSet::Range(abi_.first_reserved, input_.grf_count);
    for (const Variable& variable : input_.variables) {
      const bool argument_area = variable.builtin == Builtin::kArg || variable.builtin == Builtin::kRetval;
      if (!variable.placed() || variable.alias.valid() || variable.file != File::kGrf) continue;
      if (!argument_area) usable_ |= RowsOf(variable.location, variable.size_bytes);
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

  // Those that the input names itself. Inserted code may put them back after a stack call.
  RegisterSet RowsOfInput() const {
    RegisterSet rows;
    for (const Variable& each : input_.variables) {
      if (each.file == File::kGrf && each.placed() && !each.no_spill) rows |= RowsOf(each.location, each.size_bytes);
    }
    for (const Instruction& inst : input_.instructions) {
      for (const Port port : kPorts) {
        if (!inst[port].is_direct(File::kGrf) || inst[port].is_variable()) continue;
        const Footprint footprint = FootprintOf(inst, port, row_);
        rows |= RowsOf(footprint.begin, footprint.end - footprint.begin);
      }
    }
    return rows;
  }

  // A variable that is pre-assigned and NoSpill has its rows to itself, but a function saves and restores them.
  void FindWithheldRegisters() {
    withheld_ = RegisterSet::Range(0, WithheldGrfs(input_)) | GrfsReservedByOptions(input_);
    if (subject_.uses_stack) restored_ = withheld_ & RowsOfInput() & ~RegisterSet::Range(0, 1);
    for (const Variable& variable : input_.variables) {
      const bool pinned = variable.file == File::kGrf && variable.placed() && variable.no_spill;
      if (pinned && !variable.alias.valid() && !subject_.is_function)
        withheld_ |= RowsOf(variable.location, variable.size_bytes);
    }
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
    for (const Port port : kPorts) {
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
      if (!withheld_.Test(row) || (restored_.Test(row) && !partner_.same.valid())) continue;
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
    const bool is_target = FootprintAt(Port::kDst).begin == abi_.frame_register * row_ + abi_.return_address_byte();
    if (variable.placed() || variable.output || variable.builtin == Builtin::kR0Copy || is_target) return std::nullopt;
    for (int row = FirstRow(Port::kDst); row <= LastRow(Port::kDst); ++row) {
      if (abi_.Keeps(row)) return BreachIfPaired("writes r", row, ", which the stack-call ABI reserves");
    }
    return std::nullopt;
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
    const Overlap rule = OverlapRule(*inst_, source, input_);
    if (rule == Overlap::kAny || (same && rule != Overlap::kApart)) return std::nullopt;
    const auto is_long = [this](Port port) { return InGrf(port) && LastRow(port) > FirstRow(port) + 1; };
    if (rule == Overlap::kTwoHalves && std::ranges::none_of(kPorts, is_long)) {
      const bool two_halves = LastRow(Port::kDst) > FirstRow(Port::kDst) || LastRow(source) > FirstRow(source);
      if (!two_halves || FirstRow(Port::kDst) != LastRow(source) || inst_->opcode == Opcode::kMadm) return std::nullopt;
      return Breach("overwrites src", static_cast<int>(source), " before its second half reads it");
    }
    // The other overlaps are not known to be harmful, nor to be safe.
    const bool banned = IsSend(inst_->opcode) ||
                        (rule != Overlap::kTwoHalves && source == (IsDpas(inst_->opcode) ? Port::kSrc1 : Port::kSrc2));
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
    if (split && !IsGeneralSend(inst_->opcode) && extended.is_storage() && !KeepsItsRegister(Port::kSrc2) &&
        (extended.file != File::kAddress || !in_place)) {
      return Breach("must have its extended descriptor in a0.2");
    }
    if (split && inst_->exec_size > 1 && InGrf(Port::kSrc0) && InGrf(Port::kSrc1) &&
        Intersect(FootprintAt(Port::kSrc0), FootprintAt(Port::kSrc1)) && !OverlapsInInput(Port::kSrc0, Port::kSrc1))
      return Object(Verdict::kNotProved, output_, *inst_, "has two payloads that overlap");
    for (const Port port : {Port::kDst, Port::kSrc0, Port::kSrc1}) {
      if (rules_.null_grf != 0 && InGrf(port) && FirstRow(port) == rules_.null_grf && !KeepsItsRegister(port))
        return Breach("has an operand in r", rules_.null_grf, ", which a send takes for null");
    }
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
    if (UsesStack(inst_->opcode) && address.offset != abi_.frame_register * row_ + abi_.return_address_byte())
      return Breach("must keep the return address in r", abi_.frame_register, ".", abi_.return_address_byte() / 4);
    return address.offset % abi_.return_address_alignment() != 0 ? Breach("does not align the return address")
                                                                 : std::nullopt;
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

  // With an address for each channel, the hardware follows those of channels that are off as well. So a0.2 has to be
  // put back after a scratch message, before such an operand and before the block ends.
  Finding CheckAddressVectors(bool ends_block) {
    const auto covers_surface = [this](Port port, uint64_t wanted) {
      const uint64_t bytes = FootprintAt(port).MaskAt(Abi::kExtendedDescriptorByte, 4);
      return (*inst_)[port].file == File::kAddress && bytes != 0 && (bytes & wanted) == wanted;
    };
    for (const Port port : kPorts) {
      if (holds_surface_ && (*inst_)[port].region.vertical == Region::kPerAddress && covers_surface(port, 0))
        return Breach("takes an address for each channel while a0.2 holds the scratch surface");
    }
    if (inst_->no_mask && Writes(*inst_, Port::kDst) && covers_surface(Port::kDst, LowBits(4))) holds_surface_ = false;
    holds_surface_ |= IsSend(inst_->opcode) && original_ == nullptr && covers_surface(Port::kSrc2, 0);
    if (!ends_block || !std::exchange(holds_surface_, false) || inst_->end_of_thread) return std::nullopt;
    return NotProved(output_, *inst_, "leaves the scratch surface in a0.2, where a later operand takes addresses");
  }

  // Whether an operand with an address for each channel has one in a0.2.
  bool TakesAddressFromSurface() const {
    return std::ranges::any_of(output_.instructions, [this](const Instruction& inst) {
      return std::ranges::any_of(kPorts, [&](Port port) {
        return inst[port].region.vertical == Region::kPerAddress &&
               FootprintOf(inst, port, row_).MaskAt(Abi::kExtendedDescriptorByte, 4) != 0;
      });
    });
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
  RegisterSet restored_;        // withheld, but the input has something there
  bool holds_surface_ = false;  // a0.2 does, after a scratch message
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
